(display 1)
(error "no such key:" 'k "text" '(1 2))
