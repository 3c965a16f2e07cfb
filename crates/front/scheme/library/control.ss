;; Control, equivalence and stopping. `src/expand/library.rs` explains the ways to define.

(define-inline (void) (if #f #f))

(define-inline (apply f arguments) (%spread f arguments))
(define-inline (apply f first arguments) (%spread f (cons first arguments)))
(define-inline (apply f first . more) (%apply f (%join-arguments first more)))

;; A short list makes an ordinary call, which is direct if `f` is known. A long one is copied, since
;; it may become a rest parameter.
(define-inline (%spread f arguments)
  (if (null? arguments)
      (f)
      (let ([first (car arguments)] [more (cdr arguments)])
        (cond [(null? more) (f first)]
              [(null? (cdr more)) (f first (car more))]
              [else (%apply f (append arguments '()))]))))

(define (%join-arguments first more)
  (let gather ([item first] [more more] [earlier '()])
    (if (null? more)
        (%reverse-onto earlier (append item '()))
        (gather (car more) (cdr more) (cons item earlier)))))

(define-inline (values one) one)
(define-inline (values . all) (%list->values all))

(define-inline (%list->values all)
  (if (and (pair? all) (null? (cdr all))) (car all) (%values all)))

(define-inline (call-with-values producer consumer)
  (let ([result (producer)])
    (if (%values? result) (%spread consumer (%values-list result)) (consumer result))))

;; A continuation leaves its values in `outcome` and unwinds the stack. Each `call/cc` on the way
;; learns that it has ended, and passes on an escape that is not its own.
(define-inline (call/cc receiver)
  (let ([outcome #f] [is-open #t])
    (let ([result (%try (receiver (lambda results
                                    (unless is-open (%fail-reentry))
                                    (set! outcome results)
                                    (%escape)))
                        (let ([results outcome])
                          (set! is-open #f)
                          (if results (%list->values results) (%escape))))])
      (set! is-open #f)
      result)))

(define-inline (call-with-current-continuation receiver) (call/cc receiver))

(define (%fail-reentry)
  (%fail "a continuation was called after its call/cc had ended; re-entering one is not supported"))

(define-inline (exit) (%exit 0))
(define-inline (exit status)
  (cond [(fixnum? status) (%exit status)] [status (%exit 0)] [else (%exit 1)]))

(define-inline (equal? a b)
  (if (or (pair? a) (vector? a) (string? a)) (%equal? a b) (eqv? a b)))

(define-observer (%equal? a b)
  (let ([verdict (%compare a b #f 1)])
    (if (null? verdict) (%equal-graphs? a b) verdict)))

;; Gives () on finding that `a` has a cycle. `mark` is the ancestor of `a` at the last depth that
;; was a power of two, which a path round a cycle comes back to (Brent's method).
(define (%compare a b mark depth)
  (cond [(eqv? a b) #t]
        [(and (%may-cycle?) (eq? a mark) (or (pair? a) (vector? a))) '()]
        [(pair? a)
         (and (pair? b)
              (let* ([mark (%next-mark a mark depth)]
                     [verdict (%compare (car a) (car b) mark (+ depth 1))])
                (if (eq? verdict #t) (%compare (cdr a) (cdr b) mark (+ depth 1)) verdict)))]
        [(vector? a)
         (and (vector? b)
              (= (vector-length a) (vector-length b))
              (let next ([i 0] [verdict #t] [mark (%next-mark a mark depth)])
                (if (and (eq? verdict #t) (< i (vector-length a)))
                    (next (+ i 1)
                          (%compare (vector-ref a i) (vector-ref b i) mark (+ depth 1))
                          mark)
                    verdict)))]
        [else (and (string? a) (string? b) (string=? a b))]))

(define-inline (%next-mark x mark depth)
  (if (and (%may-cycle?) (= 0 (remainder 576460752303423488 depth))) x mark))

;; Two containers that are met for a second time are equal unless the first meeting says otherwise.
(define (%equal-graphs? a b)
  (define met '())
  (define (met-before? a b)
    (let search ([rest met])
      (cond [(null? rest) (set! met (cons (cons a b) met)) #f]
            [else (or (and (eq? (caar rest) a) (eq? (cdar rest) b)) (search (cdr rest)))])))
  (let same? ([a a] [b b])
    (cond [(and (pair? a) (pair? b))
           (or (met-before? a b) (and (same? (car a) (car b)) (same? (cdr a) (cdr b))))]
          [(and (vector? a) (vector? b) (= (vector-length a) (vector-length b)))
           (or (met-before? a b)
               (let next ([i 0])
                 (or (= i (vector-length a))
                     (and (same? (vector-ref a i) (vector-ref b i)) (next (+ i 1))))))]
          [else (eq? #t (%compare a b #f 1))])))
