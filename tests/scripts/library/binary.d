// The space `binary`, and bytes to and from text.
include "included/raised";
expose binary.*;
putln (hex (text.encode ("é€", "UTF-16LE")), text.decode ("\xe2", "KOI8-R"), text.encode ("é")); // expect: e900ac20БÃ©
putln (message (fun { text.decode ("ab\xff"); }));
// expect: the string is not in the encoding UTF-8: it has the byte 0xff at offset 2
putln (raised (fun { text.encode ("я", "ASCII"); }, fun { hex ("я"); }, fun { hex (12); }, fun { text.encode ("", "none"); }));
// expect: invencoding parvalue partype parvalue
println (from_hex ("4A 6b\n"), base64 ("\xfb\xff"), base64 ("\xfb\xff", true), hex (from_base64 ("-_8")), hex (from_base64 ("+/\n8=")));
// expect: "Jk""+/8=""-_8""fbff""fbff"
putln (message (fun { from_base64 ("AAAA\nA*AA"); })); // expect: bad base 64 at line 2, column 2: this is not a digit of base 64
putln (raised (fun { from_hex ("abc"); }, fun { from_hex ("zz"); }, fun { from_base64 ("A"); })); // expect: invinput invinput invinput
putf ("%x %d\n", crc32 ("123456789"), crc32 ("6789", crc32 ("12345")) == crc32 ("123456789")); // expect: cbf43926 1
val hasher = sha256_hasher ();
hasher.add ("a");
putln (hasher.digest () == sha256 ("a")); // expect: 1
hasher.add ("bc");
putln (hex (hasher.digest ())); // expect: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad

val format = "<b 2H x q Q f d 3s", record = pack (format, -1, 1, 65535, -2, 18446744073709551615l, 0.5, 0.1, "ab");
println (#record, packed_size (format), unpack (format, record)[:-2], hex (last (unpack (format, record))));
// expect: 3737[-1, 1, 65535, -2, 18446744073709551615l, 0.5, 0.1]"616200"
putln (hex (pack ("I", 258)), " ", hex (pack ("!I", 258))); // expect: 02010000 00000102
putln (message (fun { pack ("BB", 1, 256); })); // expect: `B` cannot hold argument 3, the int 256
putln (raised (fun { pack ("z"); }, fun { pack ("2B", 1); }, fun { pack ("1s", "ab"); }, fun { pack ("f", 1e300); },
               fun { unpack ("I", "abc"); }, fun { unpack ("B", "a", -1); }, fun { pack ("i", 1.5); }));
// expect: invfmt parnumber parvalue parvalue invinput invinput partype

// Bytes pass an open file's encoding by.
val output = open ("data", "w");
fput (output, "é\n");
write (output, "\xff\x00\x80");
close (output);
val input = open ("data", "r");
println (fgetln (input) == "é", hex (read (input, 2)), read (input, 0), hex (read (input, 9)), raised (fun { read (input, 1); }));
// expect: 1"ff00""""80""eof"
