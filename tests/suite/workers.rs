//! What workers share with the whole process: signals, the memory limit, native code and the output.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::compiler_faults::mock_compiler;
use crate::limits::dino_within;
use crate::support::{self, Folder};

#[test]
fn lines_are_not_torn() {
    let program = "parallel.map (fun (c) { for (var i = 0; i < 3000; i++) { put ([30 : c]); putln ([30 : c]); } 0; }, \"abcd\", 4);";
    let output = support::run(support::dino().args(["-c", program])).stdout;
    assert_eq!(output.lines().filter(|line| *line == line[..1].repeat(60)).count(), 12_000);
}

#[test]
fn ctrl_c_reaches_every_worker() {
    let program = "val up = sync.channel (), job = parallel.spawn (fun { try { up.send (1); for (;;); } catch (sys.sigint) { return 5; } });
                   try { up.receive (); fputln (stderr, 0); parallel.map (fun (x) { for (;;); }, [1, 2]); }
                   catch (sys.sigint) { exit (job.result ()); }";
    let mut child = support::dino().args(["-c", program]).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(5));
}

#[test]
fn one_memory_limit_covers_all_and_frozen_vectors_count_once() {
    let program = "val large = final [20000000 : 1];
                   println (parallel.map (fun (i) { sys.sleep (0.05); large[i]; }, [0, 1, 2, 3], 4));
                   fun hoard (x) { val all = []; for (;;) ins (all, [9999 : x]); }
                   putln (try (parallel.map (hoard, [1, 2, 3, 4], 4), sys.enomem));";
    let output = support::run(dino_within(&Folder::new(), 2000).args(["--jit=off", "-c", program]));
    assert_eq!((&*output.stdout, &*output.stderr), ("[1, 1, 1, 1]\n0\n", ""));
}

#[test]
fn sleeping_fibers_cost_nothing() {
    let program = "val idle = sync.channel (), there = sync.channel (), back = sync.channel ();
                   fiber doze { try (idle.receive (), eof); } fiber echo { for (val x of there) back.send (x); }
                   for (var i = 0; i < 100000; i++) doze ();
                   echo ();
                   for (var i = 0; i < 1000000; i++) { there.send (i); back.receive (); }
                   idle.close (); there.close (); putln (\"done\");";
    assert_eq!(support::run(support::dino().args(["-c", program])).stdout, "done\n");
}

#[test]
fn workers_that_get_hot_together_run_the_compiler_once() {
    // Only the odd ones reach the rare branch, so by themselves they would ask for different C.
    let program = "fun spin (seed) {
                     var x = seed;
                     for (var i = 0; i < 100000; i++) { x = (x * 31 + i) % 1000003; if (seed % 2 && i == 5) x++; }
                     x;
                   }
                   val all_hot = sync.channel (), may_end = sync.channel ();
                   fun work (seed) { for (var i = 0; i < 40; i++) spin (seed); all_hot.send (1); may_end.receive (); }
                   val jobs = map (fun (seed) { parallel.spawn (work, seed); }, [0, 1, 2, 3]);
                   for (val job of jobs) all_hot.receive ();
                   for (val job of jobs) may_end.send (1);";
    let folder = Folder::new();
    // It never ends, so no worker learns from native code, and each run is one that a worker has asked for.
    let compiler = mock_compiler(&folder, "echo >> \"$here/runs\"; exec sleep 100");
    let output = support::run(folder.dino().env("DINO_CC", compiler).env("DINO_CACHE_DIR", "").args(["-c", program]));
    assert_eq!((output.status, &*output.stderr), (Some(0), ""));
    assert_eq!(std::fs::read_to_string(folder.path().join("runs")).unwrap(), "\n");
}

#[test]
fn native_code_that_calls_c_is_refused_in_a_worker() {
    let program = "%{\n#include <stdlib.h>\n%}
                   extern labs (int): int;
                   fun total (count) { var sum = 0; for (var i = 0; i < count; i++) sum += labs (-1); sum; }
                   for (var i = 0; i < 20000; i++) total (1000);
                   fun idle { for (var i = 0; i < 5000000; i++) total (0); }
                   putln (try (parallel.spawn (fun { idle (); total (1000); }).result (), sys.noexternsupp));";
    let folder = Folder::new();
    let file = folder.write("a.d", program);
    for _ in 0..2 {
        let output = support::run(folder.dino().env("DINO_CACHE_DIR", folder.path().join("cache")).arg(&file));
        assert_eq!((&*output.stdout, &*output.stderr), ("0\n", ""));
    }
}
