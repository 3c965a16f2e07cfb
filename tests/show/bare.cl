-- show: typed, ir -O0
half(n : Int) : Int { n / 2 };
let x : Object <- half(7) in isvoid x
