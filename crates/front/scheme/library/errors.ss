;; Run-time errors. Each names the line and the procedure of its site, and ends the program.

(define (%begin-error)
  (%begin-report (%line) "")
  (set! %stream 2)
  (let ([names (%names)])
    (do ([at (%who) (+ at 1)]) ((= (%byte-ref names at) 0))
      (%write-byte 2 (%byte-ref names at))))
  (unless (= (%who) 0) (%put ": ")))

(define (%fail cause)
  (%begin-error)
  (%put cause)
  (%end-report))

(define-observer (%fail-expected description value)
  (%begin-error)
  (%put "expected ")
  (%put description)
  (%put ", but got ")
  (%print-briefly value)
  (%end-report))

(define (%fail-index index length)
  (%begin-error)
  (%put "index ")
  (%write-decimal 2 index)
  (%put " is out of range for length ")
  (%write-decimal 2 length)
  (%end-report))

(define (%fail-arity least most given)
  (%begin-error)
  (%put (if (< most 0) "expected at least " "expected "))
  (%write-decimal 2 least)
  (when (> most least)
    (%put " to ")
    (%write-decimal 2 most))
  (%put (if (and (= least 1) (<= most 1)) " argument, but got " " arguments, but got "))
  (%write-decimal 2 given)
  (%end-report))

(define-inline (%expect-count least most arguments)
  (let ([given (length arguments)])
    (when (or (< given least) (< -1 most given)) (%fail-arity least most given))))

;; Some targets cannot make a vector quite as long as an index can count.
(define-inline (%expect-size size)
  (unless (and (fixnum? size) (<= 0 size 2147483600))
    (%fail-expected "a length from 0 to 2147483600" size)))

(define-inline (%expect-list-end end list)
  (unless (null? end) (%fail-expected "a proper list" list)))

(define (%expect-range start end length)
  (%expect-fixnum start)
  (%expect-fixnum end)
  (unless (<= 0 end length) (%fail-index end length))
  (unless (<= 0 start length) (%fail-index start length))
  (unless (<= start end) (%fail-expected "a start that is not after the end" start)))

;; Chez Scheme and R6RS put the name of the complaining procedure, or #f, before the message.
(define-observer (error message . irritants)
  (%begin-error)
  (let ([has-who
         (and (or (symbol? message) (not message)) (pair? irritants) (string? (car irritants)))])
    (when message (%show message #f))
    (when has-who
      (when message (%put ": "))
      (%show (car irritants) #f))
    (do ([rest (if has-who (cdr irritants) irritants) (cdr rest)]) ((not (pair? rest)))
      (%put " ")
      (%show (car rest) #t)))
  (%end-report))
