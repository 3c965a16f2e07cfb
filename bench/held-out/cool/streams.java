// Java twin of streams.cl.
import java.util.function.IntUnaryOperator;

abstract class Stream {
  int head;
  private Stream tail;
  abstract Stream force();
  Stream tail() {
    if (tail == null) tail = force();
    return tail;
  }
  Stream map(IntUnaryOperator f) { return new Mapped(this, f); }
  Stream filter(IntUnaryOperator f) { return new Filtered(this, f); }
  Stream merge(Stream other) { return new Merged(this, other); }
}

final class Count extends Stream {
  Count(int n) { head = n; }
  Stream force() { return new Count(head + 1); }
}

final class Mapped extends Stream {
  final Stream source; final IntUnaryOperator f;
  Mapped(Stream s, IntUnaryOperator g) { source = s; f = g; head = g.applyAsInt(s.head); }
  Stream force() { return source.tail().map(f); }
}

final class Filtered extends Stream {
  final Stream source; final IntUnaryOperator f;
  Filtered(Stream s, IntUnaryOperator g) {
    while (g.applyAsInt(s.head) == 0) s = s.tail();
    source = s; f = g; head = s.head;
  }
  Stream force() { return source.tail().filter(f); }
}

final class Merged extends Stream {
  final Stream low, high;
  Merged(Stream a, Stream b) {
    if (a.head <= b.head) { low = a; high = b; } else { low = b; high = a; }
    head = low.head;
  }
  Stream force() { return low.tail().merge(high); }
}

class Main {
  static IntUnaryOperator affine(int factor, int offset) { return x -> x * factor + offset; }
  static IntUnaryOperator residue(int modulus) { return x -> x % modulus; }
  static Stream pipeline(int k) {
    Stream odd = new Count(k).filter(residue(2)).map(affine(3, k));
    Stream some = new Count(0).map(affine(4, 1)).filter(affine(5, 1).andThen(residue(7)));
    return odd.merge(some).map(residue(1009));
  }
  public static void main(String[] args) throws java.io.IOException {
    int items = Integer.parseInt(new String(System.in.readAllBytes()).trim()), sum = 0;
    IntUnaryOperator reduce = residue(1000003);
    for (int k = 0; k < 1000; k++) {
      Stream s = pipeline(k);
      for (int i = 0; i < items; i++, s = s.tail()) sum = reduce.applyAsInt(sum * 3 + s.head);
    }
    System.out.println(sum);
  }
}
