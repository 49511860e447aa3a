val red = 1, green = 2;
pmatch (1) { case red, green: } // error: patterns.d:2:24: error: not every alternative of this case declares `red`
var a, b;
[a, 1] = [1, 2]; // error: patterns.d:4:5: error: only a variable, an element, a member or a slice can be assigned
[...a, b] = [1, 2]; // error: patterns.d:5:2: error: `...` must come last
[red] = [1]; // error: patterns.d:6:2: error: cannot assign to `red`
