;; Week 15 of the Scheme course: one expression, whose value is printed.
(let ([make-counter (lambda (step)
                      (let ([total 0])
                        (lambda () (set! total (+ total step)) total)))])
  (let ([by-one (make-counter 1)] [by-ten (make-counter 10)])
    (by-one)
    (by-ten)
    (cons (by-one) (by-ten))))
