// Java twin of json.cl.
class Value {
  void print(StringBuilder out, String indent) { out.append("null"); }
}

final class Number extends Value {
  final int n;
  Number(int value) { n = value; }
  void print(StringBuilder out, String indent) { out.append(n); }
}

final class Text extends Value {
  final String s;
  Text(String value) { s = value; }
  void print(StringBuilder out, String indent) { out.append('"').append(s).append('"'); }
}

record Member(String name, Value value, Member next) {}

final class Record extends Value {
  Member members;
  void put(String name, Value value) { members = new Member(name, value, members); }
  void print(StringBuilder out, String indent) {
    out.append("{\n");
    String inner = indent.concat("  ");
    for (Member m = members; m != null; m = m.next()) {
      out.append(inner).append('"').append(m.name()).append("\": ");
      m.value().print(out, inner);
      out.append(m.next() == null ? "\n" : ",\n");
    }
    out.append(indent).append('}');
  }
}

final class Dice {
  private int seed = 1;
  int draw(int bound) {
    seed = 48271 * (seed % 44488) - 3399 * (seed / 44488);
    if (seed < 0) seed += 2147483647;
    return seed % bound;
  }
}

class Main {
  static final Dice dice = new Dice();
  static String name() {
    int at = 4 * dice.draw(8);
    return "namesizekindpathdatelinknotemode".substring(at, at + 4);
  }
  static Value value(int depth) {
    int kind = dice.draw(depth == 0 ? 3 : 6);
    if (kind == 0) return new Value();
    if (kind == 1) return new Number(dice.draw(2000000) - 1000000);
    if (kind == 2) return new Text(name() + "-" + name());
    Record r = new Record();
    for (int left = kind; left > 0; left--) r.put(name(), value(depth - 1));
    return r;
  }
  public static void main(String[] args) throws java.io.IOException {
    StringBuilder out = new StringBuilder();
    for (int left = Integer.parseInt(new String(System.in.readAllBytes()).trim()); left > 0; left--) {
      value(4).print(out, "");
      out.append('\n');
      if (out.length() > 60000 || left == 1) {
        System.out.write(out.toString().getBytes());
        out.setLength(0);
      }
    }
    System.out.flush();
  }
}
