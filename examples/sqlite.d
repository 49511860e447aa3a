// SQLite with prepared statements and blobs. A statement cannot be taken for a database, and each is freed once.
// needs: sqlite3.h
%{
#include <sqlite3.h>
%}
extern class database "sqlite3 *" free sqlite3_close;
extern class statement "sqlite3_stmt *" free sqlite3_finalize;
extern val SQLITE_OK: int, SQLITE_ROW: int, SQLITE_DONE: int, SQLITE_TRANSIENT: hide;
extern "libsqlite3.so.0"
  sqlite3_open (vec, out database): int,
  sqlite3_errmsg (database): vec,
  sqlite3_prepare_v2 (database, vec, int, out statement, hide): int,
  sqlite3_bind_text (statement, int, vec, int, hide): int,
  sqlite3_bind_blob (statement, int, bytes, int, hide): int,
  sqlite3_step (statement): int,
  sqlite3_reset (statement): int,
  sqlite3_column_text (statement, int): vec,
  sqlite3_column_blob (statement, int): bytes[sqlite3_column_bytes];

class sql_error (msg) { use error former msg; }
val [opened, db] = sqlite3_open (":memory:");

fun check (status) {
  if (status != SQLITE_OK && status != SQLITE_ROW && status != SQLITE_DONE) throw sql_error (sqlite3_errmsg (db));
  status;
}

fun prepare (sql) {
  val [status, prepared] = sqlite3_prepare_v2 (db, sql, -1, nil);
  check (status);
  prepared;
}

check (opened);
check (sqlite3_step (prepare ("create table icons (name text unique, pixels blob)")));
val insert = prepare ("insert into icons values (?, ?)");
for (val name, pixels of tab ["fern" : "\xff\x00\x80A", "œuf" : "\x01"]) {
  check (sqlite3_bind_text (insert, 1, name, -1, SQLITE_TRANSIENT));
  check (sqlite3_bind_blob (insert, 2, pixels, #pixels, SQLITE_TRANSIENT));
  check (sqlite3_step (insert));
  sqlite3_reset (insert);
}

val query = prepare ("select name, pixels from icons order by name");
while (check (sqlite3_step (query)) == SQLITE_ROW)
  putln (sqlite3_column_text (query, 0), " ", binary.hex (sqlite3_column_blob (query, 1)));
// expect: fern ff008041
// expect: œuf 01
try { prepare ("select nothing"); } catch (sql_error) { putln (e.msg); } // expect: near "nothing": syntax error
