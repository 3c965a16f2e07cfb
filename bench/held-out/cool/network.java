// Java twin of network.cl.
final class Link {
  final Page page; final Link next;
  Link(Page p, Link rest) { page = p; next = rest; }
}

final class Page {
  Link links; int degree, rank = 10000, gathered, visit;
  void linkTo(Page p) { links = new Link(p, links); degree++; }
  void spread() { for (Link l = links; l != null; l = l.next) l.page.gathered += rank / degree; }
  void settle() { rank = 1500 + gathered * 85 / 100; gathered = 0; }
  boolean enter(int search) {
    if (visit == search) return false;
    visit = search;
    return true;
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
  static Link pages;
  static Link skip(Link l, int steps) {
    for (; steps > 0; steps--) l = l.next == null ? pages : l.next;
    return l;
  }
  static void weave(int size) {
    Dice dice = new Dice();
    for (; size > 0; size--) pages = new Link(new Page(), pages);
    for (Link from = pages, to = pages; from != null; from = from.next) {
      for (int left = 1 + dice.draw(6); left > 0; left--) {
        to = skip(to, dice.draw(200));
        from.page.linkTo(to.page);
      }
    }
  }
  static int explore(Page start, int search) {
    int sum = 0;
    start.enter(search);
    Link level = new Link(start, null);
    for (int depth = 0; level != null; depth++) {
      Link found = null;
      for (; level != null; level = level.next) {
        sum += depth;
        for (Link l = level.page.links; l != null; l = l.next) {
          if (l.page.enter(search)) found = new Link(l.page, found);
        }
      }
      level = found;
    }
    return sum;
  }
  public static void main(String[] args) throws java.io.IOException {
    int distances = 0;
    weave(5000);
    for (int rounds = Integer.parseInt(new String(System.in.readAllBytes()).trim()); rounds > 0; rounds--) {
      for (Link l = pages; l != null; l = l.next) l.page.spread();
      for (Link l = pages; l != null; l = l.next) l.page.settle();
      distances += explore(skip(pages, rounds).page, rounds);
    }
    System.out.println(pages.page.rank + " " + distances);
  }
}
