// A binary heap, in three vectors that stay packed when the priorities are numbers.

// An empty queue that gives out the item of least priority first, and the oldest among equals.
final class priority_queue () {
  priv val items = [], priorities = [], ages = [];
  priv var pushes = 0;

  priv fun precedes (priority, age, place) {
    val other = priorities[place], kind = type (priority);
    if (kind == type (other) && (kind == int || kind == float)) {
      if (priority < other) return true;
      if (priority > other) return false;
    }
    val order = priority === other ? 0 : builtin.key_order (priority, other);
    order == 0 ? age < ages[place] : order < 0;
  }

  priv fun store (place, item, priority, age) {
    items[place] = item;
    priorities[place] = priority;
    ages[place] = age;
  }

  priv fun move (from, to) { store (to, items[from], priorities[from], ages[from]); }

  fun size { #items; }

  fun peek {
    if (#items == 0) throw eof ("the queue is empty");
    items[0];
  }

  fun push (item, priority = item) {
    // Its place is found first, so that a priority without an order leaves the queue as it was.
    var place = #items;
    if (place == 0) builtin.key_order (priority, priority);
    while (place > 0 && precedes (priority, pushes, (place - 1) >> 1)) place = (place - 1) >> 1;
    ins (items, item);
    ins (priorities, priority);
    ins (ages, pushes);
    for (var hole = #items - 1; hole > place; hole = (hole - 1) >> 1) move ((hole - 1) >> 1, hole);
    store (place, item, priority, pushes);
    pushes++;
  }

  fun pop {
    val first = peek (), count = #items - 1, priority = priorities[count], age = ages[count];
    var hole = 0;
    for (var child = 1; child < count; child = 2 * hole + 1) {
      if (child + 1 < count && precedes (priorities[child + 1], ages[child + 1], child)) child++;
      if (precedes (priority, age, child)) break;
      move (child, hole);
      hole = child;
    }
    move (count, hole);
    del (items, count);
    del (priorities, count);
    del (ages, count);
    first;
  }

  fun next { pop (); }
}
