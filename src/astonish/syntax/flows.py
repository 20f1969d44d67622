"""Control flow and variables, for the languages that have graphs."""

from astonish.syntax.constructs import (
    Assert,
    Block,
    Case,
    Flow,
    Handler,
    If,
    Jump,
    Labelled,
    Loop,
    Managed,
    Not,
    ShortCircuit,
    Switch,
    To,
    Try,
    Variables,
)

_C_LIKE = (
    If("if_statement else_if_clause ternary_expression conditional_expression"),
    Loop("do_statement", body_first="*"),
    Loop("while_statement"),
    Not("unary_expression unary_op_expression", needs="!"),
    ShortCircuit("binary_expression", needs="&& and", stops_on=False),
    ShortCircuit("binary_expression", needs="|| or", stops_on=True),
    ShortCircuit("binary_expression", needs="??"),
    Labelled("labeled_statement named_label_statement"),
    Jump("return_statement exit_statement", to=To.RETURN),
    Jump("throw_statement throw_expression", to=To.THROW),
    Jump("break_statement", to=To.BREAK, labelled=True),
    Jump("continue_statement", to=To.CONTINUE, labelled=True),
    Jump("goto_statement", to=To.GOTO, labelled=True),
)

GO = Flow(
    (
        *_C_LIKE,
        Block("block statement_list"),
        Loop("for_statement", opens="for_clause range_clause", source="right", test="condition #0"),
        Switch(
            "expression_switch_statement type_switch_statement", subject="alias value", default="default_case"
        ),
        Switch("select_statement", default="default_case", must_match=True),
        Case("expression_case type_case communication_case default_case", pattern="value type communication"),
        Jump("fallthrough_statement", to=To.NEXT_CASE),
        Jump("", to=To.THROW, calls="panic"),
    ),
    Variables(
        assigned="""assignment_statement.left short_var_declaration.left range_clause.left
            receive_statement.left type_switch_statement.alias""",
        declared="""var_spec.name const_spec.name parameter_declaration.name
            variadic_parameter_declaration.name""",
        updated="inc_statement dec_statement",
        patterns="expression_list",
        skipped="function_declaration.name",
        declaring=":=",
        blocks="""block if_statement for_statement expression_switch_statement type_switch_statement
            expression_case type_case communication_case default_case""",
    ),
    atomic="function_type interface_type",
)

JAVA = Flow(
    (
        *_C_LIKE,
        Block("block constructor_body finally_clause resource_specification synchronized_statement"),
        Loop("for_statement enhanced_for_statement", source="value"),
        Switch("switch_expression", opens="switch_block"),
        Case("switch_block_statement_group", pattern="switch_label", falls_through=True),
        Case("switch_rule", pattern="switch_label"),
        Try("try_statement try_with_resources_statement"),
        Handler("catch_clause", types="catch_formal_parameter"),
        Assert("assert_statement"),
        Jump("yield_statement", to=To.YIELD),
    ),
    Variables(
        assigned="assignment_expression.left",
        declared="""variable_declarator.name formal_parameter.name catch_formal_parameter.name resource.name
            enhanced_for_statement.name instanceof_expression.name lambda_expression.parameters
            inferred_parameters type_pattern record_pattern_component""",
        updated="update_expression",
        skipped="""method_invocation.name method_declaration.name constructor_declaration.name annotation.name
            element_value_pair.key labeled_statement.#0 break_statement continue_statement""",
        blocks="""block for_statement enhanced_for_statement catch_clause try_with_resources_statement
            switch_block""",
    ),
    implicit_self=True,
)

JAVASCRIPT = Flow(
    (
        *_C_LIKE,
        Block("statement_block else_clause finally_clause with_statement"),
        Loop("for_statement for_in_statement", source="right"),
        Switch("switch_statement", opens="switch_body", default="switch_default"),
        Case("switch_case switch_default", pattern="value", falls_through=True),
        Try("try_statement"),
        Handler("catch_clause"),
    ),
    Variables(
        kinds="identifier shorthand_property_identifier shorthand_property_identifier_pattern",
        assigned="assignment_expression.left augmented_assignment_expression.left for_in_statement.left",
        declared="lexical_declaration formal_parameters arrow_function.parameter catch_clause.parameter",
        local="""variable_declaration import_clause namespace_import import_specifier.name
            import_specifier.alias""",
        named="function_declaration.name generator_function_declaration.name class_declaration.name",
        updated="update_expression.argument",
        patterns="""variable_declarator.name object_pattern array_pattern rest_pattern pair_pattern.value
            assignment_pattern.left object_assignment_pattern.left required_parameter.pattern
            optional_parameter.pattern""",
        skipped="function_expression.name generator_function.name",
        declaring="let const",
        blocks="statement_block for_statement for_in_statement catch_clause switch_body",
        template="`",
        hole=r"\$\{([^}]*)",
    ),
    constructor="constructor",
)

PHP = Flow(
    (
        *_C_LIKE,
        Block(
            "compound_statement colon_block else_clause finally_clause namespace_definition declare_statement"
        ),
        Loop("for_statement"),
        Loop("foreach_statement", source="#0"),
        Switch("switch_statement", opens="switch_block", default="default_statement", takes_continue=True),
        Case("case_statement default_statement", pattern="value", falls_through=True),
        Switch("match_expression", opens="match_block", takes_break=False, must_match=True),
        Case("match_conditional_expression match_default_expression", pattern="conditional_expressions"),
        Try("try_statement"),
        Handler("catch_clause", types="type"),
        Jump("", to=To.RETURN, calls="die exit"),
    ),
    Variables(
        kinds="variable_name",
        declared="simple_parameter.name variadic_parameter.name property_promotion_parameter.name",
        local="""assignment_expression.left reference_assignment_expression.left foreach_statement
            augmented_assignment_expression.left catch_clause.name static_variable_declaration.name
            global_declaration unset_statement""",
        updated="update_expression.argument",
        patterns="list_literal pair by_ref",
        read="foreach_statement.#0",
        sealed="function_definition method_declaration",
        template="\"|`|<<<[^']",
        hole=r"(?<!\\)\$(\w+)",
    ),
    ignored="empty_statement php_tag text text_interpolation namespace_name",
    constructor="__construct",
)

PYTHON = Flow(
    (
        Block("block else_clause finally_clause"),
        If("if_statement elif_clause"),
        If("conditional_expression", then="#0", test="#1", otherwise="#2"),
        Not("not_operator"),
        ShortCircuit("boolean_operator", needs="and", stops_on=False),
        ShortCircuit("boolean_operator", needs="or", stops_on=True),
        Loop("for_statement while_statement", source="right"),
        Switch("match_statement", opens="block", in_order=True, takes_break=False),
        Case("case_clause", pattern="case_pattern"),
        Try("try_statement", handlers="except_clause", otherwise="else_clause"),
        Handler("except_clause", body="block", types="value"),
        Managed("with_statement"),
        Assert("assert_statement"),
        Jump("return_statement", to=To.RETURN),
        Jump("raise_statement", to=To.THROW),
        Jump("break_statement", to=To.BREAK),
        Jump("continue_statement", to=To.CONTINUE),
    ),
    Variables(
        declared="parameters lambda_parameters for_in_clause.left",
        local="""assignment.left augmented_assignment.left for_statement.left named_expression.name
            as_pattern_target case_pattern import_statement.name import_from_statement.name
            aliased_import.alias""",
        named="function_definition.name class_definition.name",
        patterns="""pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern tuple
            list default_parameter.name typed_default_parameter.name typed_parameter dotted_name union_pattern
            splat_pattern dict_pattern as_pattern keyword_pattern class_pattern""",
        skipped="""keyword_argument.name keyword_pattern.#0 global_statement nonlocal_statement
            import_from_statement.module_name aliased_import.name""",
        template="(?i)r?[ft]",
        hole=r"\{\{|\{([^{}]*)",
    ),
    wrappers="expression_statement parenthesized_expression if_clause",
    atomic="list_comprehension set_comprehension dictionary_comprehension generator_expression",
    constructor="__init__",
)

RUBY = Flow(
    (
        Block("then else do block do_block block_body body_statement begin parenthesized_statements ensure"),
        If("if elsif if_modifier conditional"),
        If("unless unless_modifier", negated=True),
        Not("unary unless_guard", needs="! not unless"),
        ShortCircuit("binary", needs="&& and", stops_on=False),
        ShortCircuit("binary", needs="|| or", stops_on=True),
        Loop("while while_modifier for", source="value", body_first="begin"),
        Loop("until until_modifier", negated=True, body_first="begin"),
        Loop("call", needs="block do_block", opens="block do_block", source="receiver method arguments"),
        Switch("case", default="else", takes_break=False),
        Switch("case_match", default="else", in_order=True, takes_break=False, must_match=True),
        Case("when in_clause", pattern="pattern"),
        Try("begin body_statement", "rescue ensure", handlers="rescue", otherwise="else", cleanup="ensure"),
        Try("rescue_modifier", handlers="handler"),
        Handler("rescue", types="exceptions"),
        Jump("return", to=To.RETURN),
        Jump("", to=To.THROW, calls="raise fail"),
        Jump("break", to=To.BREAK),
        Jump("next", to=To.CONTINUE),
        Jump("retry", to=To.RETRY),
        Jump("redo"),
    ),
    Variables(
        kinds="identifier instance_variable class_variable global_variable",
        assigned="""assignment.left operator_assignment.left for.pattern exception_variable in_clause.pattern
            test_pattern.pattern match_pattern.pattern""",
        declared="method_parameters lambda_parameters block_parameters block_parameters.locals",
        patterns="""left_assignment_list destructured_left_assignment rest_assignment destructured_parameter
            optional_parameter.name splat_parameter.name keyword_parameter.name hash_splat_parameter.name
            block_parameter.name array_pattern find_pattern hash_pattern keyword_pattern.value as_pattern.name
            as_pattern.value""",
        skipped="call.method method.name singleton_method.name setter.name alias.name alias.alias",
        blocks="block do_block",
        sealed="method singleton_method",
        template="[^']",
        hole=r"#\{([^}]*)",
    ),
    wrappers="parenthesized_statements if_guard",
    ignored="empty_statement heredoc_body uninterpreted",
    constructor="initialize",
    bare_calls=True,
    implicit_self=True,
)
