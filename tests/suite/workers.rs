//! What workers share with the whole process: signals, the memory limit and the output.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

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
