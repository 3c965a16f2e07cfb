;; Compiles a benchmark with Chez Scheme: `chezscheme --script chez.scm SOURCE OUTPUT`.

(define source (car (command-line-arguments)))
(define output (cadr (command-line-arguments)))
(define program (string-append output ".sps"))

;; `compile-program` wants the imports stated.
(with-output-to-file program
  (lambda ()
    (write '(import (chezscheme)))
    (display (call-with-input-file source get-string-all)))
  'replace)

(parameterize ([optimize-level 2] [compile-file-message #f])
  (compile-program program output))
