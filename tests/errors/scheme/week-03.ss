(letrec ([f$1 (lambda () (locate ([a.1 fv0] [b.1 fv1]) (begin (set! a.1 b.1) (r15))))])
  (locate () (if (< 1 rax) (f$1) (g$2))))
