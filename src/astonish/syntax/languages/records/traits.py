"""What a language allows and enforces, which decides whether something that a rule sees can be a slip."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Awaiting:
    """How asynchronous calls work. The defaults are those of JavaScript's promises and C#'s tasks."""

    is_enforced: bool = False  # the compiler lets no call go without its wait
    is_lazy: bool = False  # a call that is not awaited never runs, so nobody drops one on purpose
    is_suffix: bool = False  # it is written `f().await`
    is_often_passed: bool = False  # all sorts of functions take a future
    is_immediate: bool = False  # a call is awaited where it is made, and not returned or kept in a field
    handlers: tuple[str, ...] = ()  # methods of a promise that see to its failure, after which it may be left
    blocking_objects: tuple[str, ...] = ()  # in lower case: built in, with no method that gives a promise


@dataclass(frozen=True, kw_only=True)
class Traits:
    awaiting: Awaiting = Awaiting()

    # Calls
    brackets_are_optional: bool = False  # around a call's arguments
    ignores_arity: bool = False  # a function takes any number of arguments
    arity_tells_overloads: bool = False  # calls with other numbers of arguments are of other functions
    checks_argument_types: bool = False  # two arguments of different types cannot be swapped unseen
    enforces_type_hints: bool = False  # a parameter's optional type is checked when the code runs
    passes_the_receiver: bool = False  # `Base.method(self, a)` is a call of a method
    implicit_self: bool = False  # fields and methods are named without their object
    has_implicit_members: bool = False  # a bare `.name` is a member of the type that its place needs
    has_global_functions: bool = False  # a bare name means the same function in every file

    # Results
    results_are_statuses: bool = False  # the shell's options may check them all, so calls have no habits
    results_are_incidental: bool = False  # a function with a result is often called for its effect alone
    is_null_safe: bool = False  # a result that can be missing cannot be used unchecked
    forcing_mark: str = ""  # follows a value that may be missing, and fails if it is
    checked_unwrapping: str = ""  # a pattern, without white space, for a check that the value `%s` is there
    casts_are_unchecked: bool = False  # a cast says nothing about whether the value is there
    has_raw_handles: bool = False  # whoever is given a handle, or a structure with one, may release it
    may_be_dropped: str = ""  # a pattern for a definition which says that its result may go unused
    disposal: str = ""  # a pattern for what follows a variable that a block closes

    # Text
    body_starts_below: bool = False  # a function's body has no bracket on the line of its signature
    dot_joins_strings: bool = False  # and takes no member
    variable_in_strings: str = ""  # where variables stand inside strings: a pattern whose group is the name
    before_an_extension: bytes = b""  # a pattern for a line up to a defined name that has a dot before it
    optional_words: frozenset[str] = frozenset()  # to add or drop one is a matter of style
    checking_words: frozenset[str] = frozenset()  # beyond those of most languages, such as `if` and `assert`
    inline_tests: bytes = b""  # a pattern for the start of the tests that end a file
