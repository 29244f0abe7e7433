//! Shows that a long-lived process keeps nothing of the builds that it has dropped.
//!
//! usage: cargo bench --bench snapshots
//!
//! Each call of `krender::build` makes a snapshot of a fleet and drops it. Linux only: the size comes from `/proc`.

use std::error::Error;
use std::process::Command;

const RESOURCES: &str = "1000";
const MEASURED_AFTER: [usize; 4] = [20, 50, 100, 200];
/// The allocator's free lists differ a little from round to round. Keeping each snapshot would add ten times as much.
const MOST_GROWTH: f64 = 1.5;

fn resident_megabytes() -> Result<f64, Box<dyn Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS in /proc/self/status")?;
    Ok(size.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let scratch = tempfile::tempdir()?;
    let fleet = scratch.path().join("fleet");
    let make_fleet = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/make-fleet");
    if !Command::new(make_fleet).arg(&fleet).arg(RESOURCES).status()?.success() {
        return Err("make-fleet failed".into());
    }
    let (mut sizes, mut made) = (Vec::new(), 0);
    println!("| Snapshots made and dropped | Resident MB |\n|---|---|");
    for count in MEASURED_AFTER {
        for _ in made..count {
            krender::build(fleet.join("cluster"), &krender::Options::default())?;
        }
        made = count;
        let size = resident_megabytes()?;
        println!("| {count} | {size:.0} |");
        sizes.push(size);
    }
    if sizes.iter().any(|size| *size > sizes[0] * MOST_GROWTH) {
        return Err("memory grows with the number of snapshots".into());
    }
    Ok(())
}
