class Main {
  down(n : Int) : Object { { down(n + 1); down(n); self; } };
  main() : Object { down(0) };
};
