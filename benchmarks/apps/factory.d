// A factory floor simulated tick by tick: a class hierarchy with polymorphic calls.
val ticks = 300000;

class random (seed) {
  fun below (n) {
    seed = seed * 48271 % 2147483647;
    return seed % n;
  }
}

class part (born, weight) {
  var defects = 0, next = nil;
}

class queue () {
  var head = nil, tail = nil, size = 0;
  fun push (p) {
    p.next = nil;
    if (tail == nil) head = p; else tail.next = p;
    tail = p;
    size++;
  }
  fun pop () {
    val p = head;
    head = p.next;
    if (head == nil) tail = nil;
    size--;
    return p;
  }
}

class station (name, output) {
  var waiting, current, remaining, handled;
  fun start () {
    waiting = queue ();
    current = nil;
    remaining = 0;
    handled = 0;
  }
  fun duration (p) { return 1; }
  fun finish (p, now) { output.accept (p); }
  fun accept (p) { waiting.push (p); }
  fun load () { return waiting.size + (current == nil ? 0 : 1); }
  fun step (now) {
    if (current == nil) {
      if (waiting.size == 0) return;
      current = waiting.pop ();
      remaining = duration (current);
    }
    remaining--;
    if (remaining == 0) {
      val p = current;
      current = nil;
      handled++;
      finish (p, now);
    }
  }
}

class supplier (name, output, dice) {
  use station former name, output later step;
  start ();
  fun step (now) {
    if (dice.below (100) < 45) {
      handled++;
      output.accept (part (now, 10 + dice.below (40)));
    }
  }
}

class lathe (name, output, dice) {
  use station former name, output later duration, finish;
  start ();
  fun duration (p) { return 1 + p.weight / 10; }
  fun finish (p, now) {
    p.weight -= p.weight / 8;
    if (dice.below (10) == 0) p.defects++;
    output.accept (p);
  }
}

class dispatcher (name, targets) {
  var output = nil;
  use station former name, output later finish;
  start ();
  fun finish (p, now) {
    var best = targets[0];
    for (var i = 1; i < #targets; i++)
      if (targets[i].load () < best.load ()) best = targets[i];
    best.accept (p);
  }
}

class inspector (name, output) {
  var rework = nil;
  use station former name, output later duration, finish;
  start ();
  fun duration (p) { return 1 + p.defects; }
  fun finish (p, now) {
    if (p.defects > 0) {
      p.defects--;
      rework.accept (p);
    } else
      output.accept (p);
  }
}

class warehouse (name) {
  var output = nil, weight = 0, delay = 0;
  use station former name, output later finish;
  start ();
  fun finish (p, now) {
    weight += p.weight;
    delay += now - p.born;
  }
}

fun add_line (floor, name, store, dice) {
  val check = inspector (name @ "-inspector", store), lathes = [];
  for (var i = 0; i < 3; i++) ins (lathes, lathe (name @ "-lathe" @ i, check, dice));
  val router = dispatcher (name @ "-dispatcher", lathes);
  check.rework = router;
  insv (floor, [supplier (name @ "-supplier", router, dice), router]);
  insv (floor, lathes);
  insv (floor, [check, store]);
}

fun main () {
  val dice = random (2024), floor = [], stores = [];
  for (var i = 0; i < 6; i++) {
    ins (stores, warehouse ("store" @ i));
    add_line (floor, "line" @ i, stores[i], dice);
  }
  for (var now = 0; now < ticks; now++)
    for (i = 0; i < #floor; i++) floor[i].step (now);
  for (i = 0; i < 7; i++) putln (floor[i].name, " ", floor[i].handled);
  for (i = 0; i < #stores; i++) putln (stores[i].name, " ", stores[i].weight, " ", stores[i].delay);
}

main ();
