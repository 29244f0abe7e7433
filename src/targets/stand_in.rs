//! What a service would answer, written down by the user among the objects that only the cluster has.

use super::id::AppId;
use super::planning::Planning;
use super::world::Query;
use crate::kube::ObjectKey;
use crate::yaml::Node;

const KIND: &str = "StandIn";

/// The list under `field` of the stand-in with this name. It is in the app's namespace, or names none and so is in `home`.
pub(super) fn find(planning: &mut Planning, app: &AppId, home: &str, name: &str, field: &str) -> Option<Vec<Node>> {
    for namespace in [&app.namespace, home] {
        if let Some(stand_in) = planning.ask(Query::Object(ObjectKey::named(KIND, namespace, name))).objects.pop() {
            return stand_in.get(field)?.as_list().map(<[Node]>::to_vec);
        }
    }
    None
}

pub(super) fn hint(name: &str, field: &str) -> String {
    format!("a {KIND} called `{name}` with the list `{field}`, in a file of `--clusters`, says what it would answer")
}
