(let ([if (lambda (a b c) c)] [quote (lambda (x) (cons x ()))] [ring (cons 1 2)])
  (set-car! ring ring)
  (cons (if 1 2 '3) (cons (and (or #f 4)) (cons (lambda () 1) ring))))
