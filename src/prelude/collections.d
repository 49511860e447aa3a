// The helpers for vectors that call back into the program.

priv fun check (name, vector, f) {
  if (type (vector) != vec)
    throw partype ($"`{name}` expects a vector, found a value of type {sprint (type (vector))}");
  if (type (f) != fun) throw partype ($"`{name}` expects a function, found a value of type {sprint (type (f))}");
}

priv fun itself (element) { element; }

// Whether `test (element)`, or without a test the element itself, is true of some element.
fun any (vector, test = itself) {
  if (type (vector) == fun && type (test) == vec) return any (test, vector);
  if (type (vector) != vec || type (test) != fun) check ("any", vector, test);
  for (val element of vector)
    if (test (element)) return true;
  false;
}

// Like `any`, for every element.
fun all (vector, test = itself) {
  if (type (vector) == fun && type (test) == vec) return all (test, vector);
  if (type (vector) != vec || type (test) != fun) check ("all", vector, test);
  for (val element of vector)
    if (!test (element)) return false;
  true;
}

// A copy in the order of `key (element)`, which is called once for each. Equal keys keep their order.
fun sort_by (vector, key, descending = 0) {
  check ("sort_by", vector, key);
  val elements = new vector, keys = [];
  for (val element of elements) ins (keys, key (element));
  builtin.sorted_by_keys (elements, keys, descending);
}

// The first element whose `key (element)` is least; without `key`, the least element.
fun min_by (vector, key = itself) {
  check ("min_by", vector, key);
  if (#vector == 0) throw indexvalue ("`min_by` was given an empty vector");
  var best = vector[0], least = key (best);
  for (var i = 1; i < #vector; i++) {
    val element = vector[i], rank = key (element);
    if (type (rank) == int && type (least) == int ? rank < least : builtin.key_order (rank, least) < 0) {
      best = element;
      least = rank;
    }
  }
  best;
}

// Like `min_by`, for the greatest.
fun max_by (vector, key = itself) {
  check ("max_by", vector, key);
  if (#vector == 0) throw indexvalue ("`max_by` was given an empty vector");
  var best = vector[0], most = key (best);
  for (var i = 1; i < #vector; i++) {
    val element = vector[i], rank = key (element);
    if (type (rank) == int && type (most) == int ? rank > most : builtin.key_order (rank, most) > 0) {
      best = element;
      most = rank;
    }
  }
  best;
}
