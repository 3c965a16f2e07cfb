;; Output. The flow analysis drops the printer's arms for the kinds that a program never prints.

;; 1 for standard output, 2 for standard error.
(define %stream 1)

(define-inline (%put text) (%write-bytes %stream text))

(define (%put-char c)
  (let ([code (char->integer c)])
    (if (< code #x80)
        (%write-byte %stream code)
        (%encode code (lambda (byte) (%write-byte %stream byte))))))

(define (%put-string text start end)
  (do ([i start (+ i 1)]) ((>= i end))
    (%put-char (string-ref text i))))

(define-inline (current-input-port) (%port 0))

(define-inline (current-output-port) (%port 1))

(define-inline (current-error-port) (%port 2))

(define-inline (%to-port port output)
  (when (= (%port-stream port) 0) (%fail-expected "an output port" port))
  (set! %stream (%port-stream port))
  (output)
  (set! %stream 1))

(define-inline (newline) (%write-byte %stream 10))
(define-inline (newline port) (%to-port port (lambda () (newline))))

(define-inline (write-char c) (%put-char c))
(define-inline (write-char c port) (%to-port port (lambda () (write-char c))))

(define-inline (write-string text) (%put-string text 0 (string-length text)))
(define-inline (write-string text port) (write-string text port 0))
(define-inline (write-string text port start) (write-string text port start (string-length text)))
(define-inline (write-string text port start end)
  (%expect-range start end (string-length text))
  (%to-port port (lambda () (%put-string text (%fixnum start) (%fixnum end)))))

(define-inline (display x) (%show x #f))
(define-inline (display x port) (%to-port port (lambda () (display x))))

(define-inline (write x) (%show x #t))
(define-inline (write x port) (%to-port port (lambda () (write x))))

;; How deep the printer goes and how many items of a list or vector it prints; -1 is no limit.
(define %deepest -1)

(define %longest -1)

(define-inline (%print-within deepest longest x)
  (set! %deepest deepest)
  (set! %longest longest)
  (%print x #t 0))

(define-observer (%print-briefly x) (%print-within 3 12 x))

;; The result of a weekly program, with the course's limits.
(define-observer (%print-result x)
  (%print-within 100 1000 x)
  (newline))

(define-inline (%write-result x)
  (if (%values? x)
      (for-each (lambda (each) (write each) (newline)) (%values-list x))
      (begin (write x) (newline))))

;; While a value with cycles is printed: a pair for each container that needs a label, with the
;; label once it has been printed.
(define %labels '())

(define %label-count 0)

(define-observer (%show x is-written)
  (when (and (%may-cycle?) (%cyclic? x #f 1))
    (set! %label-count 0)
    (%find-labels x '()))
  (%print x is-written 0)
  (when (%may-cycle?) (set! %labels '())))

(define-inline (%any-part? wanted? x)
  (if (pair? x)
      (or (wanted? (car x)) (wanted? (cdr x)))
      (let next ([i 0])
        (and (< i (vector-length x)) (or (wanted? (vector-ref x i)) (next (+ i 1)))))))

(define (%cyclic? x mark depth)
  (and (or (pair? x) (vector? x))
       (or (eq? x mark)
           (let ([mark (%next-mark x mark depth)])
             (%any-part? (lambda (part) (%cyclic? part mark (+ depth 1))) x)))))

(define (%find-labels x ancestors)
  (cond [(or (not (or (pair? x) (vector? x))) (assq x %labels)) #f]
        [(memq x ancestors) (set! %labels (cons (cons x #f) %labels)) #f]
        [else (%any-part? (lambda (part) (%find-labels part (cons x ancestors))) x)]))

(define-inline (%label-of x) (and (pair? %labels) (assq x %labels)))

(define (%print x is-written depth)
  (cond [(fixnum? x) (%write-decimal %stream x)]
        [(or (pair? x) (vector? x))
         (let* ([label (%label-of x)] [is-repeated (and label (cdr label))])
           (when label
             (unless is-repeated
               (%link! label %label-count)
               (set! %label-count (+ %label-count 1)))
             (%put "#")
             (%write-decimal %stream (cdr label))
             (%put (if is-repeated "#" "=")))
           (unless is-repeated
             (%put (if (pair? x) "(" "#("))
             (cond [(= depth %deepest) (%put "...")]
                   [(pair? x) (%print-list x is-written (+ depth 1))]
                   [else (%print-elements x is-written (+ depth 1))])
             (%put ")")))]
        [(null? x) (%put "()")]
        [(boolean? x) (%put (if x "#t" "#f"))]
        [(flonum? x) (%spell-flonum x (lambda (code) (%write-byte %stream code)))]
        [(symbol? x)
         (if (and is-written (%needs-bars? x)) (%write-text (symbol->string x) 124) (%put x))]
        [(string? x) (if is-written (%write-text x 34) (write-string x))]
        [(char? x) (if is-written (%write-char x) (%put-char x))]
        [(procedure? x) (%put "#<procedure>")]
        [(eof-object? x) (%put "#<eof>")]
        [(%record? x) (%put "#<") (%put (%record-name x)) (%put ">")]
        [else (%put "#<void>")]))

(define (%print-list list is-written depth)
  (let next ([pair list] [count 1])
    (%print (car pair) is-written depth)
    (let ([rest (cdr pair)])
      (cond [(null? rest) (void)]
            [(or (not (pair? rest)) (%label-of rest)) (%put " . ") (%print rest is-written depth)]
            [(= count %longest) (%put " ...")]
            [else (%put " ") (next rest (+ count 1))]))))

(define (%print-elements v is-written depth)
  (let next ([i 0])
    (cond [(>= i (vector-length v)) (void)]
          [(= i %longest) (%put " ...")]
          [else (unless (= i 0) (%put " "))
                (%print (vector-ref v i) is-written depth)
                (next (+ i 1))])))

(define (%control-name code)
  (case code
    [(0) "null"] [(7) "alarm"] [(8) "backspace"] [(9) "tab"] [(10) "newline"] [(13) "return"]
    [(27) "escape"] [(32) "space"] [(127) "delete"] [else #f]))

(define-inline (%control? code) (or (< code 32) (<= 127 code 159)))

(define (%put-hexadecimal code)
  (%put "x")
  (write-string (%fixnum->string code 16)))

(define (%write-char c)
  (let* ([code (char->integer c)] [name (%control-name code)])
    (%put "#\\")
    (cond [name (%put name)] [(%control? code) (%put-hexadecimal code)] [else (%put-char c)])))

(define (%write-text text delimiter)
  (%write-byte %stream delimiter)
  (do ([i 0 (+ i 1)]) ((>= i (string-length text)))
    (let ([code (char->integer (string-ref text i))])
      (when (or (%control? code) (= code delimiter) (= code 92)) (%put "\\"))
      (cond [(not (%control? code)) (%put-char (%char code))]
            [(or (<= 7 code 10) (= code 13)) (%write-byte %stream (%byte-ref "abtn..r" (- code 7)))]
            [else (%put-hexadecimal code) (%put ";")])))
  (%write-byte %stream delimiter))

;; Whether a symbol, written bare, might be read as something else.
(define (%needs-bars? symbol)
  (define count (%byte-count symbol))
  (define (byte i) (if (< i count) (%byte-ref symbol i) 0))
  (let* ([after-sign (if (or (= (byte 0) 43) (= (byte 0) 45)) 1 0)]
         [first-digit (if (= (byte after-sign) 46) (+ after-sign 1) after-sign)])
    (or (= count 0)
        (= (byte 0) 35)
        (and (= count 1) (= (byte 0) 46))
        (<= 48 (byte first-digit) 57)
        (and (= after-sign 1) (= count 6) (= (byte 4) 46) (= (byte 5) 48))
        (let next ([i 0])
          (and (< i count) (or (%delimiter? (byte i)) (next (+ i 1))))))))

(define (%delimiter? code)
  (or (<= code 32) (case code [(34 39 40 41 44 59 91 93 96 124) #t] [else #f])))
