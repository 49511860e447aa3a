//! Several roots as one C file, with the flags for its compiler.

use crate::jit::manifest::Effort;
use crate::native::Unit;

include!(concat!(env!("OUT_DIR"), "/prelude.rs"));

const FLAGS: &[&str] = &[
    "-nostdlib",
    "-fwrapv",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-fno-stack-protector",
    "-fno-asynchronous-unwind-tables",
    "-fno-tree-slp-vectorize",
    "-foptimize-sibling-calls",
    "-fcf-protection=none",
];
/// Work that would take time and find nothing here.
const GCC_FLAGS: &str = "-ftrack-macro-expansion=0 -fno-ipa-cp -fno-ipa-sra -fno-ipa-icf -fno-partial-inlining \
    -fno-schedule-insns2 -fno-tree-pta";
/// Without these too, `-O1` takes less than half the time of `-O2`. The JIT's own passes have done most of their work.
const GCC_QUICK_FLAGS: &str = "-fno-tree-dominator-opts -fno-tree-bit-ccp -fno-tree-reassoc -fno-tree-sink -fno-dse \
    -fno-tree-dse -fno-ipa-reference -fno-tree-loop-optimize -fno-tree-slsr -fno-if-conversion2 \
    -fno-move-loop-invariants -fno-cprop-registers -fno-tree-ch -fno-thread-jumps -fno-tree-copy-prop -fno-compare-elim \
    -fno-tree-phiprop -fno-forward-propagate -fno-tree-fre -fira-region=one";
const GCC_UNROLLING_FLAGS: &[&str] = &["-funroll-loops", "--param=max-unroll-times=2"];
const STRICT_FLAGS: &[&str] = &[
    "-Wall",
    "-Wextra",
    "-Werror",
    // These would be about the Dino program, not about its translation.
    "-Wno-unused-function",
    "-Wno-tautological-compare",
    "-Wno-type-limits",
    "-Wno-div-by-zero",
    "-Wno-infinite-recursion",
    "-Wno-array-bounds",
    "-Wno-overflow",
];

const PREAMBLE: &str = "\
/* Each Dino value has a variable of its own here, whether or not it is needed. */
#pragma GCC diagnostic ignored \"-Wunused\"
#pragma GCC diagnostic ignored \"-Wunused-variable\"
#pragma GCC diagnostic ignored \"-Wunused-parameter\"
#pragma GCC diagnostic ignored \"-Wunused-but-set-parameter\"
#pragma GCC diagnostic ignored \"-Wunused-but-set-variable\"
";

/// The C of one root.
pub struct Piece {
    pub name: String,
    pub c: String,
    /// Whether it has a loop with no way out but its end.
    pub may_vectorize: bool,
}

/// The unit's `unit_entries` has each piece's entry and then its table of links. `cpu` is a value of `-march`.
pub fn assemble(
    name: String,
    pieces: &[Piece],
    effort: Effort,
    is_hurried: bool,
    cpu: &str,
    is_annotated: bool,
) -> Unit {
    let entries: String = pieces.iter().map(|piece| format!("    {0}, &links_of_{0},\n", piece.name)).collect();
    let functions: String = pieces.iter().map(|piece| piece.c.as_str()).collect();
    let code = format!("{functions}const void *const unit_entries[] = {{\n{entries}}};\n");
    let source = format!("{PREAMBLE}\n{LAYOUT}\n{}\n{code}", helpers_named_in(&code));

    let (vectorizes, cpu) =
        (effort == Effort::Full && pieces.iter().any(|piece| piece.may_vectorize), format!("-march={cpu}"));
    let mut flags = vec![if effort == Effort::Full { "-O2" } else { "-O1" }, &cpu];
    flags.push(if vectorizes { "-ftree-vectorize" } else { "-fno-tree-vectorize" });
    flags.extend(FLAGS);
    flags.extend(is_annotated.then_some("-g"));
    flags.extend(if std::env::var_os("DINO_STRICT_C").is_some() { STRICT_FLAGS } else { &[] });
    let mut gcc_flags: Vec<&str> = GCC_FLAGS.split_whitespace().collect();
    // At the usual 90, a run of checks would make the code after it seem cold, and a sure branch become a `cmov`.
    gcc_flags.push("--param=builtin-expect-probability=99");
    gcc_flags.extend(vectorizes.then_some("-fvect-cost-model=dynamic"));
    gcc_flags.extend(if vectorizes && !is_hurried { GCC_UNROLLING_FLAGS } else { &[] });
    gcc_flags.extend(GCC_QUICK_FLAGS.split_whitespace().filter(|_| effort != Effort::Full));
    Unit::new(name, source, &flags).with_gcc_flags(&gcc_flags)
}

fn words(c: &str) -> impl Iterator<Item = &str> {
    c.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
}

/// The definitions of the helpers that `code` needs, and of no others.
fn helpers_named_in(code: &str) -> String {
    let mut named: foldhash::HashSet<&str> = words(code).collect();
    let mut needed = Vec::new();
    for &(name, definition) in HELPERS.iter().rev() {
        if named.contains(name) {
            named.extend(words(definition));
            needed.push(definition);
        }
    }
    needed.iter().rev().map(|definition| format!("{definition}\n")).collect()
}
