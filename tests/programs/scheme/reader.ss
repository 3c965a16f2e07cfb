;; Everything in the input is read and written back.
(do ((datum (read) (read))) ((eof-object? datum))
  (write (if (and (pair? datum) (symbol? (car datum))) (cons (symbol->string (car datum)) (cdr datum)) datum))
  (newline))
