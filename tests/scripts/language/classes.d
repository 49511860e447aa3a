// Objects, access, friends and `destroy`.
fun auditor;
class account (owner, priv balance = 0) {
  friend auditor;
  val limit = 100;
  val self = this;
  fun deposit (amount) { balance += amount; self; }
  fun richer (other) { balance > other.balance; }
}
fun auditor (a) { a.balance; }
var a = account ("Ann"), b = account ("Bob", 5);
a.deposit (3).deposit (4);
putln (a.owner, " ", auditor (a), " ", a.limit, " ", a.richer (b), b.richer (a)); // expect: Ann 7 100 10
putln (try (a.balance + 0, accessop), try (a.deposit = 1, accessop)); // expect: 00

class point (x, y) { if (x < 0) return; y++; }
var p = point (1, 1), q = new p;
q.x = 2;
putln (p.x, p.y, q.x, point (-1, 1).y, p == point (1, 1), p === point (1, 1)); // expect: 122110
final p;
putln (try (p.x = 3, immutable)); // expect: 0

var anonymous = class (n) { fun next { n + 1; } };
putln (anonymous (1).next ()); // expect: 2

class resource (name) { priv fun destroy { putln ("released ", name); } }
var kept = resource ("at the end");
putln ("done"); // expect: done
// expect: released at the end
