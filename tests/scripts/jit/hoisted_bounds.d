// A loop whose bounds were tested at its start still stops at the first index that is missing.
fun copy (to, from, n) { for (var i = 0; i < n; i++) to[i] = from[i]; }
fun sum_to (v, first, last) { var s = 0; for (var i = int (first); i <= last; i++) s += v[i]; return s; }
fun drain (v, n, at) {
  var s = 0;
  for (var i = 0; i < n; i++) {
    s += v[i];
    if (i == at) del (v, #v - 1);
  }
  return s;
}
fun follow (v, weights, at) {
  var s = 0.0;
  for (var i = 0; i < #v; i++) {
    s += v[i] * weights[i];
    if (i == at) ins (v, 1);
  }
  return s;
}

for (var round = 0; round < 3000; round++) {
  copy ([0, 0, 0], [1, 2, 3], 3);
  sum_to ([1, 2, 3], 0, 2);
  drain ([1, 2, 3, 4], 3, 1);
  follow ([1, 2, 3], [1.0, 1.0, 1.0, 1.0], 1);
}
val to = [0, 0, 0, 0];
try { copy (to, [1, 2, 3], 4); } catch (indexvalue) { println (to); } // expect: [1, 2, 3, 0]
try { sum_to ([1, 2, 3], 0, 3); } catch (indexvalue) { putln ("past"); } // expect: past
try { sum_to ([1, 2, 3], -1, 2); } catch (indexvalue) { putln ("before"); } // expect: before
try { drain ([1, 2, 3], 3, 1); } catch (indexvalue) { putln ("shrunk"); } // expect: shrunk
try { follow ([1, 2, 3], [1.0, 1.0, 1.0], 1); } catch (indexvalue) { putln ("grown"); } // expect: grown
