"""Named limits. docs/inputs.md states each one."""

MAX_SOURCE_BYTES = 2 * 1024 * 1024
MAX_NESTING = 50_000  # brackets

# A file is minified when most of its bytes are in lines longer than this.
MINIFIED_LINE_BYTES = 1000

# Past either of these a commit is an import or a sweep, and teaches nothing about ordinary changes.
BULK_FILES = 100
BULK_LINES = 10_000
MAX_CHANGED_FILES = 20_000  # of source, in a change that is scored

RECENT_COMMITS = 2000  # the past that a review reads

# Aligning two sequences takes the product of their lengths in bits of memory.
MAX_ALIGNMENT_CELLS = 400_000_000

MAX_LABEL_FILE_BYTES = 512 * 1024 * 1024

# Each worker holds its own parsers and compiled code; more of them must be asked for.
MAX_DEFAULT_JOBS = 4

MAX_TEXT_BYTES = 1024 * 1024 * 1024  # of one text file, after gzip
MAX_TABLE_BYTES = 1024 * 1024 * 1024  # of one CSV or TSV file of code, after gzip
MAX_ROW_BYTES = 64 * 1024 * 1024  # of one line of JSON
MAX_SETTINGS_BYTES = 1024 * 1024
MAX_TRACKER_PAGES = 20_000
MAX_TRACKER_WAIT_SECONDS = 15 * 60
MAX_ORDER = 10
MAX_GROUPS = 20  # in one comparison
MAX_SENTENCE_WORDS = 5000  # in a treebank
MAX_NEIGHBOURS = 10  # of a node, in counting subgraphs of three or four
MAX_GRAPH_EDGES = 1_000_000  # of one kind of dependence, in one function
MAX_MUTATION_REPORT_BYTES = 1024 * 1024 * 1024
MAX_MUTANT_PAIRS = 50_000_000  # of a mutant and a test that covers it
