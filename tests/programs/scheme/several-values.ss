(values 1 "two")
