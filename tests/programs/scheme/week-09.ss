(letrec ([down$1 (lambda (n.1) (if (let ([m.2 n.1]) (= m.2 0)) (logor 4611686018427387904 1) (down$1 (- n.1 1))))])
  (down$1 1000000))
