//! `helmGlobals.configHome`. A helm home can name programs to run, so only its logins are used unless plugins may run.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Result, code};
use crate::fetch::charts::Logins;
use crate::kustomize::context::Context;
use crate::kustomize::load::unreadable;
use crate::system::files::OutOfBounds;
use crate::yaml::de::Text;

const REPOSITORIES: &str = "repositories.yaml";
const REGISTRIES: &str = "registry/config.json";

pub(super) fn of(configured: &Text, cx: &mut Context) -> Result<Logins> {
    let ignored = |message| Diagnostic::finding(code::IGNORED_SETTING, message).at(configured.span);
    if configured.is_empty() {
        return Ok(Logins::OfUser);
    }
    if cx.folder.checkout().is_some() {
        let finding = ignored("`configHome` is ignored in a remote base");
        cx.findings.push(finding.note("it would let that base use this machine's credentials and helm plugins"));
        return Ok(Logins::OfUser);
    }
    let (view, home) = (&cx.loader.view, Path::new(&**configured));
    if cx.options.plugins.enabled || cx.options.plugins.exec {
        return Ok(Logins::Home(home.to_owned()));
    }
    let (mut files, mut names_programs) = (Vec::new(), view.exists(&home.join(".data/plugins")));
    for name in [REPOSITORIES, REGISTRIES] {
        match view.read(&home.join(name)) {
            Ok(content) if name == REGISTRIES => {
                let settings: serde_json::Value = serde_json::from_slice(&content).unwrap_or_default();
                names_programs |= ["credsStore", "credHelpers"].iter().any(|key| settings.get(key).is_some());
                files.push((name, serde_json::json!({ "auths": settings.get("auths") }).to_string().into_bytes()));
            }
            Ok(content) => files.push((name, content)),
            Err(error) if OutOfBounds::of(&error).is_some() => {
                return Err(unreadable(view, home, configured, &error).at(configured.span));
            }
            Err(_) => {}
        }
    }
    if names_programs {
        let finding = ignored("the plugins and credential helpers of `configHome` are not run");
        cx.findings.push(finding.hint("if you trust them, pass `--enable-alpha-plugins`"));
    }
    Ok(Logins::Files(files))
}
