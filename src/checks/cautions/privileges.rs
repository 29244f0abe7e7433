//! What a pod may do to its node that it could not.

use foldhash::HashSet;

use crate::diagnostic::source::Span;
use crate::diagnostic::suggest;
use crate::kube::Object;
use crate::kube::links::pods;
use crate::yaml::Node;

pub(super) fn gained(new: Object, old: Option<Object>) -> Option<(Span, String)> {
    let former: HashSet<String> = old.into_iter().flat_map(of_object).map(|(_, name)| name).collect();
    let mut gained = of_object(new);
    gained.retain(|(_, name)| !former.contains(name));
    let names: indexmap::IndexSet<&String> = gained.iter().map(|(_, name)| name).collect();
    Some((gained.first()?.0, format!("gains {}", suggest::list(names, 3))))
}

fn of_object(object: Object) -> Vec<(Span, String)> {
    let Some(spec) = pods::template(object.0).and_then(|template| template.get("spec")) else { return Vec::new() };
    let mut found = Vec::new();
    for field in ["hostNetwork", "hostPID", "hostIPC"] {
        add_if(&mut found, spec, field, "true");
    }
    for volume in spec.get("volumes").map_or(&[][..], Node::items) {
        found.extend(volume.at(&["hostPath", "path"]).map(|path| (path.span, format!("hostPath: {}", path.text()))));
    }
    for context in pods::containers(spec).chain([spec]).filter_map(|part| part.get("securityContext")) {
        add_if(&mut found, context, "privileged", "true");
        add_if(&mut found, context, "allowPrivilegeEscalation", "true");
        add_if(&mut found, context, "runAsUser", "0");
        for capability in context.at(&["capabilities", "add"]).map_or(&[][..], Node::items) {
            found.push((capability.span, format!("capability: {}", capability.text())));
        }
    }
    found
}

fn add_if(found: &mut Vec<(Span, String)>, part: &Node, field: &str, value: &str) {
    if let Some(written) = part.get(field).filter(|written| written.text() == value) {
        found.push((written.span, format!("{field}: {value}")));
    }
}
