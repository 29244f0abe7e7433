//! How Flux's controllers apply their apps.

mod kustomization;
mod release;

pub(super) use kustomization::KustomizeController;
pub(super) use release::HelmController;

use crate::targets::app::App;
use crate::targets::applier::Reason;

fn suspension(app: &App) -> Option<Reason> {
    let is_suspended = app.definition().text_at(&["spec", "suspend"]) == "true";
    is_suspended.then(|| Reason::new(format_args!("`{}` is suspended", app.id.name)).at(app.field_span("suspend")))
}
