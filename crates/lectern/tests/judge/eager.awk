# Rewrites each `a && b` of a C-- program as `both(a, b)`, which evaluates both sides.

# How far an operand reaches from `at`, going by `step`.
function edge(at, step,    depth, letter) {
    for (; at >= 1 && at <= length($0); at += step) {
        letter = substr($0, at, 1)
        if (index(step > 0 ? "([" : ")]", letter)) depth++
        else if (index("()[]", letter) && depth-- == 0) break
        else if (depth == 0 && (index(",;?:{}", letter) || substr($0, at - (step < 0), 2) ~ /&&|\|\|/)) break
        else if (depth == 0 && step < 0 && substr($0, 1, at) ~ /( |[-+*\/%&|^]|<<|>>)= $|return $/) break
    }
    return at - step
}

BEGIN { print "bool both(bool a, bool b) { return a && b; }" }

{
    while (match($0, / && /) && substr($0, 1, RSTART) !~ /\/\/|\/\*/) {
        middle = RSTART
        first = edge(middle, -1)
        last = edge(middle + 4, 1)
        $0 = substr($0, 1, first - 1) " both(" substr($0, first, middle - first) ", " \
            substr($0, middle + 4, last - middle - 3) ")" substr($0, last + 1)
    }
    print
}
