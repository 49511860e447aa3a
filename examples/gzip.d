// Compresses standard input to standard output with zlib, or with -d does the opposite:
//   dino examples/gzip.d < notes.txt > notes.txt.gz
// needs: zlib.h
%{
#include <zlib.h>
%}
extern class stream "gzFile" free gzclose;
extern "libz.so.1"
  gzdopen (int, vec): stream,
  gzclose (stream): int,
  gzerror (stream, out int): vec,
  gzwrite (stream, bytes, int): int,
  gzread (stream, var bytes, int): int,
  gzdirect (stream): int;
extern val Z_OK: int;

val options = script.options ("Compresses standard input as gzip does.", [["-d, --decompress", "Do the opposite"]]);
val unpacks = options["decompress"], packed = unpacks ? gzdopen (0, "rb") : gzdopen (1, "wb");
var piece = [65536 : '\0'];

if (unpacks) {
  for (var count = gzread (packed, piece, #piece); count > 0; count = gzread (packed, piece, #piece)) {
    if (gzdirect (packed)) script.fail ("the input is not in the format of gzip");
    binary.write (stdout, subv (piece, 0, count));
  }
} else {
  while (try (piece = binary.read (stdin, 65536), eof) && gzwrite (packed, piece, #piece) > 0) {}
}
val [complaint, status] = gzerror (packed);
if (status != Z_OK) script.fail (complaint);
if (gzclose (packed) != Z_OK) script.fail ("the output could not be written");
