// The arms of a `!cond` that are not chosen do not go on recursing.
class Sum<int n> { int Value = !cond(!eq(n, 0) : 0, true : !add(n, Sum<!sub(n, 1)>.Value)); }
def Four : Sum<4>;
//= Four.Value = 10
