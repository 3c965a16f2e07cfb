;; Parser combinators, which are closures all the way down, evaluating arithmetic in a string.
;; A parser takes a text and a position, and gives (value . position) or #f.
;; Input: depth of the expression and number of rounds.

(define (satisfying wanted?)
  (lambda (text at)
    (and (< at (string-length text))
         (wanted? (string-ref text at))
         (cons (string-ref text at) (+ at 1)))))

(define (literal c) (satisfying (lambda (found) (char=? found c))))
(define (return value) (lambda (text at) (cons value at)))

(define (bind parser next)
  (lambda (text at)
    (let ([result (parser text at)])
      (and result ((next (car result)) text (cdr result))))))

(define (one-of . parsers)
  (lambda (text at)
    (let try ([parsers parsers])
      (and (pair? parsers) (or ((car parsers) text at) (try (cdr parsers)))))))

(define (some parser)
  (bind parser
        (lambda (first)
          (bind (one-of (some parser) (return '())) (lambda (rest) (return (cons first rest)))))))

(define (chain operand operator)
  (define (more left)
    (one-of (bind operator (lambda (f) (bind operand (lambda (right) (more (f left right))))))
            (return left)))
  (bind operand more))

(define (operator c f)
  (bind (literal c) (lambda (_) (return (lambda (a b) (modulo (f a b) 1000003))))))

(define number
  (bind (some (satisfying char-numeric?))
        (lambda (digits) (return (string->number (list->string digits))))))

(define group
  (bind (literal #\()
        (lambda (_) (bind sum (lambda (value) (bind (literal #\)) (lambda (_) (return value))))))))

(define product (chain (one-of number group) (operator #\* *)))
(define sum (chain product (one-of (operator #\+ +) (operator #\- -))))

(define (expression depth seed)
  (if (= depth 0)
      (number->string (modulo seed 1000))
      (string-append "(" (expression (- depth 1) (modulo (* seed 31) 65521))
                     (vector-ref '#("+" "*" "-") (modulo seed 3))
                     (expression (- depth 1) (modulo (+ (* seed 17) 5) 65521)) ")")))

(define depth (read))
(define rounds (read))
(define texts (list->vector (map (lambda (seed) (expression depth seed)) '(1 2 3 4 5 6 7))))

(do ([round 0 (+ round 1)]
     [total 0 (+ total (car (sum (vector-ref texts (modulo round 7)) 0)))])
    ((= round rounds) (display total) (newline)))
