//! Shows what an edit costs in a warm session, beside a whole check, and that the session's memory stays flat.
//!
//! usage: cargo bench --bench session -- REPOSITORY FILE TEXT
//!
//! Each edit puts a new number after the first TEXT of FILE, and saves nothing.
//! Linux only: time and size come from `/proc`.

use std::error::Error;
use std::path::Path;

use krender::{Gate, Options};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const WHOLE_CHECKS: usize = 5;
const MEASURED_AFTER: [usize; 3] = [100, 400, 1000];
/// A session lets its table of texts double before it starts afresh.
const MOST_GROWTH: f64 = 2.0;
const MILLISECONDS_A_TICK: f64 = 10.0;

fn resident_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS in /proc/self/status")?;
    Ok(size.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

/// Of this process, and of the programs that it has waited for.
fn processor_milliseconds() -> Result<f64> {
    let stat = std::fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = stat.rsplit_once(") ").ok_or("no name in /proc/self/stat")?;
    let mut ticks = 0.0;
    for field in fields.split(' ').skip(11).take(4) {
        ticks += field.parse::<f64>()?;
    }
    Ok(ticks * MILLISECONDS_A_TICK)
}

fn main() -> Result<()> {
    let given = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let [repository, file, text] = &given[..] else { return Err("usage: session REPOSITORY FILE TEXT".into()) };
    let content = std::fs::read_to_string(Path::new(repository).join(file))?;
    if !content.contains(text) {
        return Err(format!("`{file}` lacks `{text}`").into());
    }
    let mut options = Options::default();
    options.fetch.offline = true;

    let start = processor_milliseconds()?;
    for _ in 0..WHOLE_CHECKS {
        Gate::open(repository, &options)?.check()?;
    }
    let whole = (processor_milliseconds()? - start) / WHOLE_CHECKS as f64;
    println!("A whole check takes {whole:.0} ms of processor time.\n");

    let mut gate = Gate::open(repository, &options)?;
    gate.check()?;
    let start = processor_milliseconds()?;
    let mut sizes = Vec::new();
    println!("| Edits | ms an edit | Share of a whole check | Resident MB |\n|---|---|---|---|");
    for edit in 1..=MEASURED_AFTER[MEASURED_AFTER.len() - 1] {
        gate.set_unsaved(file, content.replacen(text, &format!("{text}{edit}"), 1));
        gate.check()?;
        if MEASURED_AFTER.contains(&edit) {
            let each = (processor_milliseconds()? - start) / edit as f64;
            let size = resident_megabytes()?;
            println!("| {edit} | {each:.1} | {:.3} | {size:.0} |", each / whole);
            sizes.push(size);
        }
    }
    if sizes.iter().any(|size| *size > sizes[0] * MOST_GROWTH) {
        return Err("memory grows with the number of edits".into());
    }
    Ok(())
}
