function* count(n) { for (let i = 0; i < n; i++) yield i; }
function* square(numbers) { for (const x of numbers) yield x * x % 1001; }
function* sift(squares) { for (const x of squares) if (x % 2 === 1) yield x; }
let total = 0;
for (const x of sift(square(count(10000000)))) total += x;
console.log(total);
