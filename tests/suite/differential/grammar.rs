//! The forms that programs are made of.
//!
//! A kind of value is a letter. In a form, `$` and a capital stands for an expression of that kind, and `$` and a small
//! letter for a variable that may be assigned; a digit after it means the same variable each time. Kinds are only what
//! a value is meant to be: the disturbances change types behind the code's back.
//!
//! | Mark | Meaning |
//! |---|---|
//! | `$+k1`, `$=k1` | a new variable, or one that nothing else assigns; in scope from the next block or `$^` |
//! | `$_`, `$*` | statements; the same as the body of a loop |
//! | `$[` ... `$]` | a function literal |
//! | `$?` | a class |
//! | `$#` | the number of the round |
//! | `$D` | a test that is false in the first rounds, while feedback is gathered |
//! | `$!` | the form calls a function value or a method, which those must not do |
//! | `$<`, `$>` | the form needs a loop around it; a function, and here stands its result |
//! | `$~` | the form reflects on instances |
//!
//! No form lets a value grow faster than linearly, or a loop run long.

/// Int, float, char, string, int vector, float vector, mixed vector, matrix, table, object, function, and a vector so long
/// that `@` shares its elements.
pub const KINDS: &str = "IFCSVWMXTOGL";

/// Forms that never throw and name no variable.
#[rustfmt::skip]
pub fn literals(kind: char) -> &'static [&'static str] {
    match kind {
        'I' => &[
            "0", "1", "2", "3", "5", "7", "(-1)", "(-3)", "10", "63", "64", "255", "1000", "65537", "2147483647",
            "4294967296", "9007199254740993", "9223372036854775807", "(-9223372036854775807 - 1)", "true", "false",
        ],
        'F' => &[
            "0.0", "(-0.0)", "0.1", "0.5", "1.0", "1.5", "(-2.5)", "3.0", "1e-3", "1e18", "1e308", "3e-308",
            "(0.0 / 0.0)", "(1.0 / 0.0)",
        ],
        'C' => &["'a'", "'0'", "'z'", "'\\0'", "'\\xff'", "'\\u0416'"],
        'S' => &["\"abcd\"", "\"1234\"", "(new \"hello\")", "(new \"2.50\")", "(new \"ab\\u0416cd\")"],
        'V' => &["[1, 2, 3, 4]", "[6 : 0]", "[5, -1, 0, 9223372036854775807, 2]"],
        'W' => &["[0.5, 1.5, -2.0, 4.0]", "[5 : 0.25]"],
        'M' => &["[1, 2.5, 'c', \"7\"]", "[4 : nil]", "[1, 2, 3, 4.0, 5]", "[70 : nil]"],
        'L' => &["([300 : 'x'] @ \"y\")", "([40 : 1] @ [2])", "([20 : nil] @ [2])"],
        'X' => &["[[1, 2, 3, 4], [5, 6, 7, 8], [0, 1, 0, 1], [4 : 2]]", "[4 : [1, 2, 3, 4]]"],
        'T' => &["tab [0 : 1, 1 : 2, 2 : 3, 3 : 4]", "tab [3 : 0, 2 : 0, \"k\" : 5, 1 : 0, 0 : 9]"],
        'O' => &["$? (1, 0.5, nil)", "$? (-7, 2.0, shape (2, 1.5, nil))"],
        'G' => &["weigh", "(fun (a) { a + 1; })"],
        'J' => &["0", "1", "2", "3"],
        'U' => &["2.5", "'a'", "\"7\"", "\"1.5\"", "3l", "4", "(-1)", "0", "(0.0 / 0.0)", "18446744073709551616l"],
        _ => &["nil", "1", "2.5", "'c'", "\"text\"", "\"\"", "[]", "tab []", "7l", "int"],
    }
}

/// Besides [`KINDS`] there are `A` any value, `B` a test, `J` a small index, `N` a number and `U` an odd number.
#[rustfmt::skip]
pub fn expressions(kind: char) -> &'static [&'static str] {
    match kind {
        'I' => &[
            "($I + $I)", "($I - $I)", "($I + 1)", "($I * 3)", "(int ($I) * int ($I))", "($i1 * $i1 % 65521)",
            "($I / 7)", "($I % 10)", "($I / 4)", "($I % 8)", "($I / ($I | 1))", "($I % ($I | 1))", "($I / $I)",
            "($I % $I)", "($I & $I)", "($I | $I)", "($I ^ $I)", "($I << $I)", "($I >> $I)", "($I >>> $I)", "(-$I)",
            "(~$I)", "(+$C)", "($C - $C)", "($C + $I)", "($C % 7)", "$B", "($B ? $I : $I)", "int ($F)", "int ($C)",
            "int ($N)", "math.abs ($I)", "math.max ($I, $I)", "math.min ($I, $I)", "math.floor ($F)",
            "math.round ($F)", "math.ceil ($N)", "#$S", "#$V", "#$M", "#$T", "#$I", "$V[$J]", "$v[$J]", "$v[$J]",
            "$v1[#$v1 - 1]", "$v[$J + 1]", "$X[$J][$J]", "$x[$J][$J]", "$T[$J]", "$t[$J]", "$O.x", "$o.x", "$o.x",
            "$o.next.x", "$? ($I, $F, $O).x", "$!$? ($I, $F, nil).get ($I)", "$!(fun ($+i1) { $[$^$I - $i1;$] }) ($I)",
            "$!$O.get ($I)", "$!$o.get ($I)", "$!($G) ($I)", "$!$g ($I)", "(.+$V[:])", "(.^$v[1:])",
            "(.*$v[::2] % 1009)", "(.+$x[:][:])", "(.|($v[:3] + $V[:3]))", "(.+($v[:4] * 3 - $V[:4] % 5))", "(.+($w[:] < $F))", "(.&(~$V[$J:]))",
            "weigh ($l[$J])", "weigh ($l1[#$l1 - 1])", "#$l", "cmpv ($S, $S)", "weigh ($A)",
            "fold (fun ($+i1, $+i2) { $[$^$i1 + $I;$] }, $V, $I)", "int (long ($I) * 3 % 1000003)",
            "(($I) === 1 ? $# : 2)", "($D ? $U : $I)", "[$I, $U][$D]", "$~context ($o.get).x", "text.find ($S, \"c\")",
            "halve ([$I][0])", "$!(fun ($=i1: int, $=f2: float = 2): int { $[$^[$I + $i1 + int ($f2)][0];$] }) ([$I][0])",
            "total ([$V][0])", "counter.next ($I)",
        ],
        'F' => &[
            "($F + $F)", "($F - $F)", "($F * float ($F))", "($F / $F)", "($F + $I)", "($I - $F)", "(float ($F) * $I)",
            "($I / $F)", "($F % $F)", "($F * 0.5)", "($F / 3)", "(-$F)", "float ($I)", "float ($N)", "($B ? $F : $F)",
            "($F * float ($F) + $F)", "math.sqrt (math.abs ($F))", "math.sqrt ($N)", "math.sin ($F)", "math.exp ($F)",
            "math.pow ($F, 2)", "math.max ($F, $F)", "math.min ($F, $N)", "math.atan2 ($F, $F)", "$W[$J]", "$w[$J]",
            "$w[$J]", "$O.y", "$o.y", "$o.y", "(.+$W[:])", "(.+($w[:2] * 0.5))", "($D ? $U : $F)", "[$F, $U][$D]",
        ],
        'C' => &["$S[$J]", "$s[$J]", "char ($I & 127)", "char ($I & 511)", "($B ? $C : $C)", "($D ? $U : $C)"],
        'S' => &[
            "subv ($S @ $S, $J, 8)", "subv ($C @ $S, 0, 6)", "subv ($I @ \"wxyz\", 0, 9)", "(new $S)", "rev ($S)",
            "toupper ($S)", "sputf (\"%4d\", $I & 255)", "($B ? $S : $S)", "[$C, $C, 'x', 'y']", "[5 : $C]",
            "subv ($s[::-1], 0)", "($D ? $A : $S)", "subv (quote ($I, $S), 0, 9)", "subv (describe ($C, $F, $A), 0, 12)",
        ],
        'V' => &[
            "[$I, $I, 3, $I]", "[4 + $J % 4 : $I]", "(new $V)", "rev ($V)", "subv ($V @ $V, 0, 7)", "sort ($V)",
            "subv ($v[:] + $I, 0)", "subv ($v[:4] - $V[:4], 0)", "subv ($v[:] < $I, 0)", "$X[$J]", "($B ? $V : $V)",
            "map (fun ($+i1) { $[$^$I + $i1;$] }, $V)", "$!map ($G, $V)",
            "subv (filter (fun ($+i1) { $[$^$i1 > $I;$] }, $V) @ [1, 2, 3, 4], 0, 6)",
            "sort ($V, fun ($+i1, $+i2) { $[$^$i1 < $i2 ? -1 : $B;$] })", "($D ? $W : $V)", "($D ? $M : $V)",
        ],
        'W' => &[
            "[$F, $F, 0.5, $F]", "[4 : $F]", "(new $W)", "subv ($w[:] * 0.5, 0)", "subv ($v[:] + $F, 0)",
            "map (fun ($+f1) { $[$^$F - $f1;$] }, $W)", "($B ? $W : $W)", "($D ? $V : $W)",
        ],
        'M' => &["[$A, $A, $N, $A]", "[4 : $A]", "(new $M)", "rev ($M)", "subv ($M @ $V, 1, 6)", "subv (vec ($T), 0, 8)"],
        'X' => &["[$V, $V, $v1, $v1]", "[4 : $V]", "subv ($x[:][:] + 1, 0)", "transpose ($X)", "(new $X)"],
        'T' => &["tab [0 : $I, 1 : $I, 2 : 0, 3 : $I]", "(new $T)", "tab ($V)", "($B ? $T : $T)", "($D ? $V : $T)"],
        'O' => &[
            "$? ($I, $F, nil)", "$? ($I, $F, $O)", "$? ($o1.x + 1, $o1.y, $A)", "(new $O)", "($B ? $O : $O)",
            "($D ? $? ($U, $U, nil) : $O)", "($o1.next == nil ? $o1 : $o1.next)",
        ],
        'G' => &[
            "(fun ($+i1) { $[$^$I + $i1;$] })", "(fun ($+i1) {\n$[$_$I;$]\n})", "$O.get", "$o.get", "($B ? $G : $G)",
            "($D ? $G : $G)",
        ],
        'A' => &["$I", "$F", "$C", "$S", "$V", "$M", "$T", "$O", "$G", "$U", "$M[$J]", "$m[$J]", "$o.next", "($B ? $A : $A)"],
        'B' => &[
            "($I < $I)", "($I <= $I)", "($I > $I)", "($I == $I)", "($I != $I)", "($F < $F)", "($F >= $F)", "($F == $F)",
            "($F != $F)", "($N < $N)", "($N === $N)", "($I >= $F)", "($C < $C)", "($C == $C)", "($S == $S)", "($S === $S)",
            "($A == $A)", "($A === $A)", "($A != nil)", "($O === $O)", "($O == $O)", "($G == $G)", "($V == $V)",
            "($V !== $V)", "(!$B)", "($B && $B)", "($B || $B)", "($I & 1)", "($# % 3 == 0)", "($# & 2)", "($# % 50 < 9)",
            "($J in $T)", "($A in $t)", "(type ($A) == int)", "(type ($A) == type ($A))", "isa ($O, $?)",
            "math.isnan ($F)", "(eltype ($V) == int)", "try ($i = $I)", "try ($f = $F + [$A][0], optype)", "$D",
        ],
        'J' => &["($I & 3)", "($# & 3)", "($# % 4)", "($D ? $I % 7 : 1)"],
        'N' => &["$I", "$F", "($B ? $I : $F)", "($N + $N)", "$M[$J]", "math.max ($N, $N)", "math.min ($N, $N)"],
        _ => &[],
    }
}

/// These give the program's result.
#[rustfmt::skip]
pub const OBSERVATIONS: &[&str] = &[
    "$h1 = $h1 * 31 ^ $I;", "$h1 = $h1 * 31 ^ $i;", "$h1 = $h1 * 31 ^ $F * 64;", "$h1 = $h1 * 31 ^ $B;",
    "$h1 = $h1 * 31 ^ weigh ($A);",
];

#[rustfmt::skip]
pub const STATEMENTS: &[&str] = &[
    "$i = $I;", "$i = $I;", "$i += $I;", "$i -= $I;", "$i ^= $I;", "$i++;", "$i--;", "$f = $F;", "$f += $F;", "$f *= 0.75;",
    "$c = $C;", "$s = $S;", "$v = $V;", "$w = $W;", "$m = $M;", "$x = $X;", "$t = $T;", "$o = $O;", "$g = $G;", "$a = $A;",
    "$v = $v;", "$o = $o;", "{ val $=a1 = $i2; $i2 = $i3; $i3 = $a1; }", "{ val $=a1 = $v2; $v2 = $v3; $v3 = $a1; }",
    "{ val $=a1 = $o2; $o2 = $o3; $o3 = $a1; }",
    "var $+i1 = $I;", "var $+f1 = $F;", "var $+v1 = $V;", "var $+o1 = $O;", "var $+o1 = $? ($I, $F, nil);", "var $+g1 = $G;",
    "var $+a1 = $A;", "var $+s1 = $S;", "var $+i1; if ($B || !$D) $i1 = $I;", "var [$+i1, $+i2, ...] = $V;",
    "$v[$J] = $I;", "$v[$J] = $I;", "$v[$J] += $I;", "$w[$J] = $F;", "$w[$J] -= $F;", "$m[$J] = $A;", "$m[$J] = $O;",
    "$s[$J] = $C;", "$x[$J][$J] = $I;", "$x[$J] = $V;", "$t[$J] = $I;", "$t[$J]++;", "$t[$I & 7] = $I;",
    "if (#$t1 < 12) $t1[$A] = $I;", "del ($t, $I & 7 | 4);", "$o.x = $I;", "$O.x += $I;", "$o.y = $F;", "$o.x++;",
    "$o.next = $O;", "$o.next = $A;", "$!$o.set ($I);", "$!$O.set ($I);", "$!$g ($I);",
    "if (#$v1 < 12) ins ($v1, $I); else del ($v1, 2, 8);", "if (#$v1 < 9) ins ($v1, $I, 0);", "if (#$v1 > 4) del ($v1, $J);",
    "if (#$w1 < 9) ins ($w1, $F); else $w1 = $W;", "if (#$m1 < 9) ins ($m1, $A); else del ($m1, 0, 4);",
    "if (#$s1 < 20) $s1 @= $C; else $s1 = $S;", "if (#$v1 < 12) $v1 @= [$I];", "if (#$s1 < 12) ins ($s1, $C);",
    "$l = $l;", "if (#$l1 < 400) $l1 @= [$l1[$J]]; else $l1 = $L;", "if (#$l1 < 400) $l = $l1 @ [$l1[0]];",
    "$l1[$J] = $l1[#$l1 - 1];", "$l1[#$l1 - 1] = [$C, $I, $A][$D * 2];", "if (#$l1 < 400) ins ($l1, $l1[$J]);",
    "if (#$l1 > 19) del ($l1, 0);", "$m1[$# % #$m1] = $A;", "$t[$# % 90] = $A;",
    "$t[\"k\"] = $A;", "$t[char ($I & 63)] = $I;",
    "var $+a1 = tab [\"x\" : $I]; $a1[\"y\"] = $A; if ($B) $a1[\"z\"] = $O; $a1[\"x\"] += 1; $i = $a1[\"x\"] + (\"z\" in $a1);",
    "if (#$v1 < 8) insv ($v1, subv ($V, 0, 3), $J);",
    "$v1[:] = $v1[:] * 3 + $I;", "$v1[1:] = $v1[:-2] ^ $v1[1:];", "$w[:4] = $W[:4] * 0.5 - $V[:4] / ($I | 1);",
    "$v[:4] = $v[:4] / $V[:4] << 1;", "$v = -$v[:] + ($I & 7);", "$s[:2] = $S[2:4];", "$m[::2] = $A;",
    "$v[:] = $I;", "$v[:2] = $V[2:4];", "$v1[::-1] = $v1[:];", "$v[1:] += $I;", "$w[:] *= 0.5;", "$x[:][1:3] = $I;",
    "if ($B) {\n$_}", "if ($B) {\n$_} else {\n$_}", "if ($B) {\n$_} else {\n$_}", "{\n$_}",
    "for (var $=j1 = 0; $j1 < 4; $j1++) {\n$*}", "for (var $=j1 = 3; $j1 >= 0; $j1--) {\n$*}",
    "for (var $=j1 = 0; $j1 <= ($I & 3); $j1++) {\n$*}", "for (var $=f1 = 0.0; $f1 < 2; $f1 += 0.75) {\n$*}",
    "for (var $=j1 = 0; $j1 < #$v2; $j1++) {\n$h3 = $h3 * 31 ^ $v2[$j1];\n$*}",
    "for (var $=j1 = 0; $j1 < #$v2; $j1++) {\n$*$v2[$j1] = $I;\n}",
    "for (var $=j1 = 0, $=i2 = #$w3; $j1 < $i2; $j1++) {\n$*$f += $w3[$j1];\n}",
    "{ var sum = 0; val all = [$I, $N, $F, $I, $N];\nfor (var j = 0; j < #all; j++) { sum += all[j]; if ($B) continue; if ($D) break; }\n$f = sum; }",
    "{ var level = 0; val out = [5 : 0], all = [$I, $I, $F, $N, $I];\nfor (var j = 0; j < 5; j++) { level = (all[j] - level) * 0.5; out[j] = j < 2 ? j : level; }\n$m = out; }",
    "var $=m1 = [6 : 0];\nfor (var $=j2 = 0; $j2 < 6; $j2++) { $m1[$j2] = [1, 0.5, $N][$j2 % 3];\n$*}",
    "for (var $=j1 = 0; $j1 < #$s2; $j1++) {\n$h3 = $h3 * 31 ^ $s2[$j1];\n$*}",
    "for (var $=j1 = 0; $j1 < [3, 2.5, \"2\"][$D + $D]; $j1++) {\n$*}",
    "val $=a2 = [3, 2.5, \"2\", 2l][$# % 4];\nfor (var $=j1 = 0; $j1 <= $a2; $j1++) {\n$*}",
    "var $=i1 = 0;\nfor (var $=a2 in $T) { if ($i1 > 9) break; $i1++;\n$*}",
    "for (var $=j1 = 0; $j1 < 3; $j1++) {\nvar $+i2 = $I; $g = fun (a) { $i2++; a + $i2 + $j1; };\n$*}",
    "$<if ($B) break;", "$<if ($B) continue;", "if ($B) return $>;",
    "try {\n$_} catch (except) { $h1 = blame ($h1, e);\n$_}", "try {\n$_} catch (optype, indexvalue) {\n$_}",
    "try {\n$_if ($B) throw oops (\"thrown\");\n$_} catch (oops) {\n$_}",
    "pmatch ($V) {\ncase [$+i1, $+i2, ...] if $i1 < $i2: {\n$_}\ncase _: $i = $I;\n}",
    "pmatch ($O) {\ncase $? ($+i1, $+f2, _): {\n$_}\ncase $? (1, ...): $i++;\ncase _: $i--;\n}",
    "pmatch ($A) {\ncase nil: $i++;\ncase [4 : $+a1]: $a = $a1;\ncase tab [0 : $+a2, ...]: $a = $a2;\ncase shape (_, _, $+a3): $a = $a3;\n}",
    "pmatch ($I & 3) {\ncase 0: {\n$_}\ncase 1: if ($B) continue; $i++;\ncase _: $i = $I;\n}",
    "rmatch ($S) {\ncase \"[a-c]+\": $i = m[1];\ncase _: $i++;\n}",
    "{\npub var $+i1 = $I; val $=a2 = this;\n$_$a2.$i1 += 1;\n$_if ($D) return $>;\n}",
    "var $+o1 = $? ($I, $F, nil), $+o2 = $? ($I, 0.5, $o1); $^$o1.next = $o2;",
    "var $+o1 = $? ($I, $F, $O); $^if ($B) $o1.x = $I; else $o = $o1;",
    "var $+i1 = $I; $^var $+g2 = fun (a) { $i1 = $i1 ^ a; $i1; };",
    "$~context ($o.get).x = $I;",
    "var $=j1 = 0;\nwhile ($j1 < 3) { $j1++;\n$*}", "for (var $+i1 of subv ($V, 0, 5)) {\n$*}",
    "for (val $=j1, $=i2 of $v) { if ($j1 > 4) break;\n$*}", "for (val $=c1 of subv ($S, 0, 5)) {\n$*}",
    "var $=i1 = 0;\nfor (val $=a2, $=i3 of $t) { if ($i1 > 5) break; $i1++;\n$*}",
    "for (val $=i1 of countdown ($I & 3)) {\n$*}", "for (val [$=i1, ...] of subv ($X, 0, 4)) {\n$*}",
    "for (val $=a1 of [[1, 2], countdown (2), tab [$I : 2], $U][$D + $# % 3]) {\n$*}",
    "for (var $+i1 of [$I, 2]) {\n$^$g = fun (a) { $i1++; a + $i1; };\n$*}",
    "try {\n$_} finally {\n$_}", "try {\n$_if ($B) return $>;\n} finally {\n$_}",
    "$<try {\n$_if ($B) continue; if ($B) break;\n} catch (optype) {\n$_} finally {\n$_}",
    "try {\n$_if ($B) throw oops (\"thrown\");\n} catch (except) { $h1 = $h1 * 31 ^ backtrace (e)[0][\"column\"];\nif ($D) throw e; }",
    "[$i1, $i2] = [$i2, $i1];", "[$v1[0], $i, ...] = $v1;", "[$o.x, _, ...$a] = $V;",
    "pmatch ($V) {\ncase [0, $+i1, ...$+a2], [$i1, ...$a2] if $i1 < 3: { $^$a = $a2;\n$_}\ncase _: $i++;\n}",
    "pmatch ($A) {\ncase nil, 1, 'c': $i++;\ncase tab [0 : _, ...$+a1], shape (_, ...$a1): $a = $a1;\n}",
    "{ var $=i1: int = [$I][0]; $^$i1 += [$I][0]; $i1 = $i1 * 3 + 1; if (type ($i1) != int) exit (7);\n$_}",
    "{ var $=f1: float = [$N][0]; $^try ($f1 = [$A][0]); if (type ($f1 * $f1) != float) exit (7);\n$_}",
    "{ val $=v1: vec[int] = [$V][0]; $^$v1[1] = [$I][0]; for (val n of $v1) if (type (n) != int) exit (7);\n$_}",
    "{ val it = typed ([$I][0], 1, nil); [it][0].y = [$N][0]; it.x += [$I][0]; it.next = [it, $A][$D]; $h1 ^= it.weight (); }",
];

/// What code that has been compiled for the first rounds does not expect.
#[rustfmt::skip]
pub const DISTURBANCES: &[&str] = &[
    "if ($D) $i = $U;", "if ($D) $i = $U;", "if ($D) $f = $U;", "if ($D) $i = $A;", "$i1 = [$i1, $U][$D];",
    "if ($D) $v[$J] = $U;", "if ($D) $w[$J] = $I;", "if ($D) $s[$J] = $A;", "if ($D) $x[$J] = $W;", "if ($D) $t[$J] = $U;",
    "if ($D) $o.x = $U;", "if ($D) $o.y = $U;", "if ($D) $o = $A;", "if ($D) $v = $A;", "if ($D) $g = $G;", "if ($D) $g = $A;",
    "if ($D) $a = final $v;", "if ($D) $a = final $o;", "if ($D) $a = final $t;", "if ($D) $a = tab [$v : 1];",
    "if ($D) $a = tab [$o : 1];", "if ($D) del ($v, 0, 2);", "if ($D) del ($w, 1, -1);", "if ($D) del ($t, $J);",
    "if ($D && #$v1 < 30) insv ($v1, [20 : 1], 0);", "if ($D) $m = $v;", "if ($D) throw oops (\"late\");",
    "if ($# % 200 == 199) gc ();", "if ($D) {\n$_}",
];
