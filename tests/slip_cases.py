"""Slips in each language, in the marked-up form that `slips` reads."""

GUARDS = {
    "a.kt": (
        "fun mail(user: List<String>): String {\n  -|if (user.isEmpty()) return null\n  return user[0]\n}\n"
    ),
    "b.kt": 'fun mail(user: Int): String {\n  -|require(user >= 0) { "negative" }\n  return mails[user]\n}\n',
    "c.kt": "fun mail(user: User?): String? {\n  -|if (user == null) return null\n  return user!!.email\n}\n",
    "a.swift": (
        "func mail(user: [String]) -> String? {\n  -|guard !user.isEmpty else { return nil }\n"
        "  return user[0]\n}\n"
    ),
    "b.swift": "func mail(user: Int) -> String {\n  -|precondition(user >= 0)\n  return mails[user]\n}\n",
    "a.vue": (
        "<template>\n  <p>{{ a }}</p>\n</template>\n<script setup>\nfunction mail(user) {\n"
        "  -|if (!user) return null\n  return user.email\n}\n</script>\n"
    ),
    "a.svelte": (
        '<script lang="ts">\nfunction mail(user?: User) {\n  -|if (!user) return null\n'
        "  return user.email\n}\n</script>\n<p>{a}</p>\n"
    ),
    "a.py": (
        "def mail(name):\n    user = find(name)\n    -|if user is None:\n"
        "        -|raise Missing(name)\n    return user.email\n"
    ),
    "a.js": (
        "function mail(name) {\n  const user = find(name);\n  -|if (!user) return null;\n"
        "  return user.email;\n}\n"
    ),
    "a.ts": (
        "function mail(user?: User) {\n  -|if (user === undefined) {\n"
        "    -|throw new Error('no');\n  -|}\n  return user.email;\n}\n"
    ),
    "A.java": (
        "class A {\n  String mail(User user) {\n    -|Objects.requireNonNull(user);\n"
        "    return user.email;\n  }\n}\n"
    ),
    "A.cs": (
        "class A {\n  string Mail(User user) {\n    -|if (user == null) throw new Missing();\n"
        "    return user.Email;\n  }\n}\n"
    ),
    "a.go": (
        'package a\nfunc mail(user *User) string {\n\t-|if user == nil {\n\t\t-|return ""\n'
        "\t-|}\n\treturn user.Email\n}\n"
    ),
    "a.c": (
        "char *mail(char *name) {\n  struct user *user = find(name);\n  -|if (!user)\n"
        "    -|goto out;\n  send(user->email);\nout:\n  return 0;\n}\n"
    ),
    "a.cpp": "int mail(User *user) {\n  -|if (user == nullptr) return 0;\n  return user->email;\n}\n",
    "a.php": (
        "<?php\nfunction mail($user) {\n  -|if ($user === null) {\n    -|return null;\n  -|}\n"
        "  return $user->email;\n}\n"
    ),
    "a.rb": "def mail(user)\n  -|return if user.nil?\n  user.email\nend\n",
    "a.rs": (
        "fn mail(user: &[u8]) -> u8 {\n    -|if user.is_empty() {\n        -|return 0;\n"
        "    -|}\n    user[0]\n}\n"
    ),
    "a.sh": (
        'mail() {\n  user=$1\n  -|if [ -z "$user" ]; then\n    -|return 1\n  -|fi\n  rm -r "/home/$user"\n}\n'
    ),
}

SWAPS = {
    "a.kt": (
        "fun Box.resize(width: Int, height: Int = 0) {}\nfun fit(box: Box) {\n"
        "  +|box.resize(box.height, box.width)\n}\n"
    ),
    "b.kt": (
        "class Size(val width: Int, val height: Int)\nfun fit(box: Box) {\n"
        "  +|keep(Size(box.height, box.width))\n}\n"
    ),
    "a.swift": (
        "func resize(_ width: Int, _ height: Int) {}\nfunc fit(box: Box) {\n"
        "  +|resize(box.height, box.width)\n}\n"
    ),
    "b.swift": "func fit(box: Box) {\n  +|resize(width: box.height, height: box.width)\n}\n",
    "a.vue": "<script>\nconst resize = (width, height) => {}\n+|resize(box.height, box.width)\n</script>\n",
    "a.svelte": "<script>\nfunction resize(width, height) {}\n+|resize(box.height, box.width)\n</script>\n",
    "a.py": (
        "def resize(width, height):\n    pass\n\n\ndef fit(box):\n    start()\n"
        "    +|resize(box.height, box.width)\n"
    ),
    "b.py": (
        "class Size:\n    def __init__(self, width, height):\n        pass\n\n\n"
        "def fit(box):\n    start()\n    +|return Size(box.height, box.width)\n"
    ),
    "a.js": (
        "const resize = (width, height) => {};\nfunction fit(box) {\n  +|resize(box.height, box.width);\n}\n"
    ),
    "a.ts": (
        "class A {\n  resize(width: number, height: number) {}\n  fit(box: Box) {\n"
        "    +|this.resize(box.height, box.width);\n  }\n}\n"
    ),
    "A.java": (
        "class A {\n  void resize(int width, int height) {}\n  void fit(Box box) {\n"
        "    +|resize(box.height, box.width);\n  }\n}\n"
    ),
    "A.cs": (
        "class A {\n  void Resize(int width, int height) {}\n  void Fit(Box box) {\n"
        "    +|Resize(box.height, box.width);\n  }\n}\n"
    ),
    "a.go": (
        "package a\nfunc resize(width, height int) {}\nfunc fit(box Box) {\n"
        "\t+|resize(box.height, box.width)\n}\n"
    ),
    "a.c": (
        "void resize(int width, int height);\nvoid fit(struct box box) {\n"
        "  +|resize(box.height, box.width);\n}\n"
    ),
    "a.cpp": (
        "void A::resize(int width, int height) {}\nvoid A::fit(const Box &box) {\n"
        "  +|resize(box.height, box.width);\n}\n"
    ),
    "a.rb": "def resize(width, height)\nend\n\ndef fit(box)\n  +|resize(box.height, box.width)\nend\n",
    "a.rs": (
        "impl A {\n    fn resize(&self, width: u8, height: u8) {}\n    fn fit(&self, b: B) {\n"
        "        +|self.resize(b.height, b.width);\n    }\n}\n"
    ),
    "a.php": (
        "<?php\nfunction resize($width, $height) {}\nfunction fit($box) {\n"
        "  +|resize($box->height, $box->width);\n}\n"
    ),
}

RENAMES = {
    **{
        name: (around % "  if (w > maxW) { w = maxW }\n  +|if (h > maxH) { h = maxW }\n", "maxW maxH")
        for name, around in {
            "a.kt": "fun clamp(maxW: Int, maxH: Int) {\n%s}\n",
            "a.swift": "func clamp(maxW: Int, maxH: Int) {\n%s}\n",
            "a.vue": "<script>\nfunction clamp(maxW, maxH) {\n%s}\n</script>\n",
            "a.svelte": "<script>\nfunction clamp(maxW, maxH) {\n%s}\n</script>\n",
        }.items()
    },
    "a.py": (
        (
            "def clamp(w, h, max_w, max_h):\n    w = max_w if w > max_w else w\n"
            "    +|h = max_w if h > max_h else h\n    return w, h\n"
        ),
        "max_w max_h",
    ),
    "a.go": (
        "package a\nfunc f(o Options) {\n\tif o.ReadTimeout > 0 {\n"
        "\t\tconn.ReadTimeout = o.ReadTimeout\n\t}\n"
        "\t+|if o.WriteTimeout > 0 {\n\t\t+|conn.WriteTimeout = o.ReadTimeout\n\t+|}\n}\n",
        "ReadTimeout WriteTimeout",
    ),
    "A.java": (
        "class A {\n  void f() {\n    Node source = find(1);\n    check(source);\n"
        "    +|Node target = find(2);\n    +|check(source);\n  }\n}\n",
        "source target",
    ),
    "a.c": (
        "void f(struct s *s) {\n  s->tx_buf = alloc(s->tx_len);\n  clear(s->tx_buf, s->tx_len);\n"
        "  +|s->rx_buf = alloc(s->rx_len);\n  +|clear(s->rx_buf, s->tx_len);\n}\n",
        "tx_len rx_len",
    ),
    "a.ts": (
        "class A extends B {\n  before(text: string) {\n    super.before(text);\n  }\n"
        "  +|after(text: string) {\n    +|super.before(text);\n  +|}\n}\n",
        "before after",
    ),
    "a.php": (
        (
            "<?php\nfunction f($user, $group) {\n  $ids[$user->id] = name($user, $user->role);\n"
            "  +|$ids[$group->id] = name($user, $group->role);\n}\n"
        ),
        "user group",
    ),
}

LOOPS = "".join(
    f"function f{n}(a) {{\n  for (let i = 0; i < a.length; i++) go(a[i]);\n}}\n" for n in range(3)
)

LIMITS = "".join(f"int f{n}(int i) {{\n  return i < MAX_SLOTS;\n}}\n" for n in range(6))

TOKENS = [
    (
        "a.kt",
        "fun same(left: A, right: A): Boolean {\n  start()\n  +|return left.size == left.size\n}\n",
        "left right",
    ),
    (
        "a.kt",
        "class A {\n  var _low = 0\n  var _size = 0\n  val low get() = _low\n  +|val size get() = _low\n}\n",
        "_low _size",
    ),
    (
        "a.swift",
        "func same(left: A, right: A) -> Bool {\n  start()\n  +|return left.size == left.size\n}\n",
        "left right",
    ),
    (
        "a.swift",
        "class A {\n  var _low = 0\n  var _size = 0\n  var low: Int { _low }\n"
        "  +|var size: Int { _low }\n}\n",
        "_low _size",
    ),
    (
        "a.vue",
        "<script>\nfunction same(left, right) {\n  +|return left.size == left.size\n}\n</script>\n",
        "left right",
    ),
    (
        "a.svelte",
        "<script>\nfunction same(left, right) {\n  +|return left.size == left.size\n}\n</script>\n",
        "left right",
    ),
    ("a.py", "def same(left, right):\n    start()\n    +|return left.size == left.size\n", "left right"),
    (
        "a.py",
        (
            "class A:\n    def __init__(self, name, title):\n        self.name = name\n"
            "        +|self.title = name\n"
        ),
        "name title",
    ),
    (
        "A.java",
        (
            "class A {\n  int low;\n  int size;\n  int getLow() { return low; }\n"
            "  +|int getSize() { return low; }\n}\n"
        ),
        "low size",
    ),
    (
        "A.cs",
        (
            "class A {\n  int _age;\n  int _rank;\n  int Age { set { _age = value; } }\n"
            "  +|int Rank { set { _age = value; } }\n}\n"
        ),
        "_age _rank",
    ),
    (
        "a.rb",
        (
            "class A\n  def initialize\n    @rank = 0\n  end\n  def age\n    @age\n  end\n"
            "  +|def rank\n    +|@age\n  +|end\nend\n"
        ),
        "@age @rank",
    ),
    ("a.js", LOOPS + "function g(b) {\n  +|for (let j = 0; j <= b.length; j++) use(b[j]);\n}\n", "<= <"),
    ("a.c", LIMITS + "void g(int n) {\n  +|if (n <= MAX_SLOTS) use(n);\n}\n", "<= <"),
    (
        "a.py",
        "def f(box):\n    width = box.width\n    +|height = box.width\n    return width, height\n",
        "width height",
    ),
    (
        "a.py",
        "def f(row):\n    show(row['email'])\n    name = row['name']\n    +|email = row['name']\n",
        "'name' 'email'",
    ),
]


def many(template, count):
    return "".join(template.replace("@", str(n)) for n in range(count))


AWAITS = {
    **dict.fromkeys(
        ["a.vue", "a.svelte"],
        (
            "<script>\nasync function f@(s) {\n  await s.stream.flush()\n}\n</script>\n",
            "<script>\nasync function g(s) {\n  -|await s.stream.flush()\n  +|s.stream.flush()\n"
            "}\n</script>\n",
        ),
    ),
    "a.py": (
        "async def f@(s):\n    await s.stream.flush()\n",
        "async def g(s):\n    -|await s.stream.flush()\n    +|s.stream.flush()\n",
    ),
    "a.ts": (
        "async function f@(s) {\n  await s.stream.flush<T>();\n}\n",
        "async function g(s) {\n  -|await s.stream.flush<T>();\n  +|s.stream.flush<T>();\n}\n",
    ),
    "a.cs": (
        "class A@ { async Task F() {\n  await stream.Flush().ConfigureAwait(false);\n} }\n",
        "class B { async Task G() {\n  -|await stream.Flush();\n  +|stream.Flush();\n} }\n",
    ),
    "a.rs": (
        "async fn f@(s: S) {\n    s.stream.flush().await;\n}\n",
        "async fn g(s: S) {\n    -|s.stream.flush().await;\n    +|s.stream.flush();\n}\n",
    ),
}

CHECKED = (
    "int f@(void) {\n  struct a *p = grab(@);\n  if (!p)\n    return -1;\n"
    "  if (push(p) < 0)\n    return -2;\n  return p->n;\n}\n"
)

LOCKED = "func (s *S) f@() {\n\ts.mu.Lock()\n\ts.items.Put(@)\n\ts.mu.Unlock()\n}\n"
