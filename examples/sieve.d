// The sieve of Eratosthenes. Run it with a limit of your own: dino examples/sieve.d 100000000

fun primes_below (limit: int): vec[int] {
  val composite = [limit : false], primes = [];
  for (var n = 2; n < limit; n++) {
    if (composite[n]) continue;
    ins (primes, n);
    for (var multiple = n * n; multiple < limit; multiple += n) composite[multiple] = true;
  }
  primes;
}

val limit = #argv > 0 ? int (argv[0]) : 100000;
val primes = primes_below (limit);
putln ($"{#primes} primes below {limit}"); // expect: 9592 primes below 100000
println (subv (primes, 0, 10));            // expect: [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]
