//! What the architecture page says of the modules.

use crate::support::repository;

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let page = std::fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let rows: Vec<&str> = table.lines().filter_map(|line| line.split('|').nth(1)).collect();
    let row_of = |module: &str| rows.iter().position(|row| row.contains(&format!("`{module}`")));
    let imports = regex::Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    for file in walkdir::WalkDir::new(repository("src")).into_iter().map(Result::unwrap) {
        let inner = file.path().strip_prefix(repository("src")).unwrap().with_extension("");
        let module = inner.iter().next().map_or("", |name| name.to_str().unwrap());
        if file.file_type().is_dir()
            || file.path().extension().unwrap() != "rs"
            || ["lib", "main", "fuzz"].contains(&module)
        {
            continue;
        }
        let own = row_of(module).unwrap_or_else(|| panic!("the table lacks `{module}`"));
        let text = std::fs::read_to_string(file.path()).unwrap();
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for import in imports.captures_iter(&code) {
            for other in import[1].split(['{', '}', ',', ' ']).filter(|other| !["", module].contains(other)) {
                assert!(row_of(other).is_some_and(|row| row <= own), "{} imports `{other}`", inner.display());
            }
        }
    }
}
