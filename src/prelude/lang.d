// The functions of the space lang that call back into the program.
// In library code, a callback that gives no result gives nil.

priv fun wrong_type (name, wanted, found) {
  throw partype ($"`{name}` expects {wanted}, found a value of type {sprint (type (found))}");
}

// Checks the arguments that `map`, `filter` and `fold` share, and gives the depth as an int.
priv fun checked_depth (name, f, vector, depth) {
  if (type (f) != fun) wrong_type (name, "a function", f);
  if (type (vector) != vec) wrong_type (name, "a vector", vector);
  var level;
  if (!try (level = int (depth))) wrong_type (name, "an integer depth", depth);
  level;
}

priv fun row (name, element) {
  if (type (element) != vec)
    throw vecform ($"`{name}` needs a vector at this depth, found a value of type {sprint (type (element))}");
  element;
}

// The sign of a callback's result, as an int. NaN has the sign `of_nan`.
priv fun sign_of_result (name, result, of_nan) {
  var number = result;
  if (type (result) != float && !try (number = +result))
    throw invresult ($"the function given to `{name}` must return a number, not a value of type {sprint (type (result))}");
  number < 0 ? -1 : number > 0 ? 1 : number == 0 ? 0 : of_nan;
}

// The rare cases of `map` and `filter`, apart so that the copy that each call gets is small.
priv fun by_rows (name, operation, f, vector, depth) {
  val level = checked_depth (name, f, vector, depth), rows = [];
  if (level <= 0) return vector;
  if (level == 1) return operation (f, vector);
  for (val element of vector) ins (rows, operation (f, row (name, element), level - 1));
  rows;
}

// A new vector of `f (element)` for each element of `vector`, which is entered `depth` levels deep.
fun map (f, vector, depth = 1) {
  if (type (f) != fun || type (vector) != vec || depth !== 1) return by_rows ("map", map, f, vector, depth);
  val count = #vector;
  if (count == 0) return [];
  var results = vector;
  for (var i = 0; i < count; i++) {
    val result = f (vector[i]);
    // The first result decides how the vector is packed.
    if (i == 0) results = [count : result];
    results[i] = result;
  }
  results;
}

// A new vector of the elements for which `f (element)` is not zero, `depth` levels deep in `vector`.
fun filter (f, vector, depth = 1) {
  if (type (f) != fun || type (vector) != vec || depth !== 1) return by_rows ("filter", filter, f, vector, depth);
  val kept = new vector, count = #kept;
  var length = 0;
  for (var i = 0; i < count; i++) {
    val element = kept[i];
    var verdict = f (element);
    if (type (verdict) != int) verdict = sign_of_result ("filter", verdict, 1);
    if (verdict) {
      kept[length] = element;
      length++;
    }
  }
  if (length < count) del (kept, length, count - length);
  kept;
}

// Combines the elements, `depth` levels deep in `vector`, as `f (f (initial, first), second)` and so on.
fun fold (f, vector, initial, depth = 1) {
  if (type (f) != fun || type (vector) != vec || depth !== 1) return fold_rows (f, vector, initial, depth);
  var result = initial;
  for (var i = 0; i < #vector; i++) result = f (result, vector[i]);
  result;
}

priv fun fold_rows (f, vector, initial, depth) {
  val level = checked_depth ("fold", f, vector, depth);
  if (level == 1) return fold (f, vector, initial);
  var result = initial;
  if (level > 1)
    for (val element of vector) result = fold (f, row ("fold", element), result, level - 1);
  result;
}

// A sorted copy of `vector`. `compare (a, b)` is negative if `a` comes first, and zero to keep their order.
fun sort (vector, compare = sort) {
  // A merge sort of private copies. Its indices never depend on the comparator being consistent.
  if (compare === sort) return sort (vector);
  if (type (vector) != vec) wrong_type ("sort", "a vector", vector);
  if (type (compare) != fun) wrong_type ("sort", "a function", compare);
  var sorted;
  if (compare === cmpv && eltype (vector) == vec && try (sorted = sort (vector), partype)) return sorted;
  val count = #vector;
  var from = new vector, to = new vector;
  // Where each run that is in order already ends. Neighbours are merged until one is left.
  val ends = [];
  for (var i = 1; i < count; i++) {
    var order = compare (from[i - 1], from[i]);
    if (type (order) != int) order = sign_of_result ("sort", order, 0);
    if (order > 0) {
      // Swapping makes a run of two out of a lone element and the next.
      if (#ends > 0 ? ends[#ends - 1] == i - 1 : i == 1) {
        [from[i - 1], from[i]] = [from[i], from[i - 1]];
        i++;
      }
      if (i < count) ins (ends, i, -1);
    }
  }
  ins (ends, count, -1);
  for (var runs = #ends; runs > 1; runs = (runs + 1) / 2) {
    var out = 0;
    for (var run = 0; run < runs; run += 2) {
      val middle = ends[run], end = run + 1 < runs ? ends[run + 1] : middle;
      var left = out, right = middle;
      ends[run / 2] = end;
      for (; left < middle && right < end; out++) {
        val first = from[left], second = from[right];
        var order = compare (first, second);
        if (type (order) != int) order = sign_of_result ("sort", order, 0);
        if (order <= 0) {
          to[out] = first;
          left++;
        } else {
          to[out] = second;
          right++;
        }
      }
      // What remains of one run follows as it is.
      if (left == middle) left = right;
      for (; out < end; out++) {
        to[out] = from[left];
        left++;
      }
    }
    [from, to] = [to, from];
  }
  from;
}
