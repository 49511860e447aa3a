// A sales report: lines are formatted, split into records, filtered, grouped, sorted and printed.
const months = 8, salesPerMonth = 25000;
const regions = ["north", "south", "east", "west", "centre"];
let seed = 23;

function below(n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class Sale {
  constructor(day, region, customer, product, quantity, cents) {
    this.day = day;
    this.region = region;
    this.customer = customer;
    this.product = product;
    this.quantity = quantity;
    this.cents = cents;
  }
  amount() { return this.quantity * this.cents; }
}

function makeLine() {
  const day = 1 + below(28), region = regions[below(regions.length)], customer = below(below(3000) + 1);
  const product = below(200), quantity = below(12), cents = 99 + below(9000);
  return `${day},${region},customer-${String(customer).padStart(4, "0")},item${product},${quantity},${cents}`;
}

function parse(line) {
  const [day, region, customer, product, quantity, cents] = line.split(",");
  return new Sale(Number(day), region, customer, product, Number(quantity), Number(cents));
}

function groupBy(sales, keyOf) {
  const groups = new Map();
  for (const sale of sales) {
    const key = keyOf(sale), group = groups.get(key);
    if (group) group.push(sale); else groups.set(key, [sale]);
  }
  return groups;
}

function ranking(sales, keyOf) {
  const summaries = [...groupBy(sales, keyOf)].map(([key, group]) => {
    const amounts = group.map((s) => s.amount());
    const total = amounts.reduce((a, b) => a + b, 0), largest = amounts.reduce((a, b) => a > b ? a : b, 0);
    return { key, count: amounts.length, total, largest };
  });
  return summaries.sort((a, b) => b.total - a.total || (a.key < b.key ? -1 : 1));
}

function render(s) {
  const money = (cents, width) => (cents / 100).toFixed(2).padStart(width);
  const name = s.key.toUpperCase().padEnd(16);
  return `${name} ${String(s.count).padStart(6)} ${money(s.total, 12)} ${money(s.largest, 9)}`;
}

function digest(check, line) {
  for (let i = 0; i < line.length; i++) check = (check * 31 + line.charCodeAt(i)) % 1000000007;
  return check;
}

const views = [
  (s) => s.region,
  (s) => s.customer,
  (s) => `${s.region}/${s.product}`,
  (s) => `week ${Math.floor((s.day - 1) / 7)} ${s.product}`,
];

let check = 0;
for (let month = 1; month <= months; month++) {
  const lines = Array.from({ length: salesPerMonth }, makeLine);
  const sales = lines.map(parse).filter((s) => s.quantity > 0);
  for (const view of views) {
    const report = ranking(sales, view).map(render);
    check = report.reduce(digest, check);
    if (month === months) console.log(report[0]);
  }
  const bySize = [...sales].sort((a, b) => a.amount() - b.amount());
  console.log(`month ${month}: median ${bySize[bySize.length >> 1].amount()}`);
}
console.log(String(check));
