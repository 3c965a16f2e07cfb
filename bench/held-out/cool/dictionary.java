// Java twin of dictionary.cl.
final class Entry {
  final String word; int count; Entry even, odd;
  Entry(String w) { word = w; }
  int tally(String w, int hash) {
    if (w.equals(word)) return ++count;
    if (hash % 2 == 0) {
      if (even == null) even = new Entry(w);
      return even.tally(w, hash / 2);
    }
    if (odd == null) odd = new Entry(w);
    return odd.tally(w, hash / 2);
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
  static final String LETTERS = "etaoinsh";
  static String makeWord(Dice dice) {
    StringBuilder word = new StringBuilder();
    for (int left = 2 + dice.draw(4); left > 0; left--) word.append(LETTERS.charAt(dice.draw(8)));
    return word.toString();
  }
  static int hash(String word) {
    int h = 17;
    for (int i = 0; i < word.length(); i++) h = (h * 131 + LETTERS.indexOf(word.charAt(i))) % 1000003;
    return h;
  }
  public static void main(String[] args) throws java.io.IOException {
    Dice dice = new Dice();
    Entry table = new Entry("");
    int distinct = 0, most = 0;
    String commonest = "";
    for (int left = Integer.parseInt(new String(System.in.readAllBytes()).trim()); left > 0; left--) {
      String word = makeWord(dice);
      int count = table.tally(word, hash(word));
      if (count == 1) distinct++;
      if (count > most) { most = count; commonest = word; }
    }
    System.out.println(distinct + " " + commonest + " " + most);
  }
}
