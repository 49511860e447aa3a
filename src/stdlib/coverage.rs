//! What the probes of `--coverage` call.

/// How often each probe has run, by its number. One past the end has not.
#[derive(Default)]
pub struct Counts(pub Vec<u64>);

/// More probes than a program can have statements.
const MAX_PROBES: usize = 1 << 28;

crate::builtins! { Hidden;
    /// Counts a run of the statement after a probe.
    fn count_statement(vm, probe: i64) -> () {
        let (counts, probe) = (&mut vm.state::<Counts>().0, probe as usize % MAX_PROBES);
        if counts.len() <= probe {
            counts.resize(probe + 1, 0);
        }
        counts[probe] += 1;
        Ok(())
    }
}
