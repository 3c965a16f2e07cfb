(let ([v (make-vector 2)])
  (vector-ref v #t))
