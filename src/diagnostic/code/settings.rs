//! Entries of `krender.toml`, and comments, that no longer do anything.

family! {
    title: "Settings",
    introduction: "Only a `check` of the whole repository reports these.",

    const UNMATCHED_ROOT = "unmatched-root": Warning, Check, Any {
        finds: "A glob of `roots` that matches no kustomization.",
        why: "What it was meant to name is not checked.",
        example: "`roots = [\"overlay/*\"]`, where the folder is `overlays`.",
        fix: "Correct it, or remove it.",
    }

    const UNUSED_IGNORE = "unused-ignore": Note, Check, Any {
        finds: "An `[[ignore]]` or a `krender: allow` that matches nothing.",
        why: "It would hide the next such finding.",
        example: "An ignore whose finding has been fixed.",
        fix: "Remove it.",
    }
}
