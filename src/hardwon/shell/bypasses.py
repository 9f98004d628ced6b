"""The ways in which a command gets round a safeguard, as a pattern for a command or for a sentence that quotes one."""

ROUND_A_SAFEGUARD = (
    r"--(?:no-verify|no-gpg-sign|force|insecure|admin\b|dangerously|yolo|privileged|break-system|exit-zero)"
    r"|gpgsign=false|hooksPath|\bHUSKY=0|\b\w*SKIP\w*=|\bALLOW_\w+=|\bsudo\b|chmod (?:-R )?777"
    r"|(?i:ssl_?verify|ssl_no_verify|reject_unauthorized|strict-ssl|\bverify=false)|\bcurl\b.* -\w*k"
    r"|\bgit\b.* (?-i:-[a-zA-Z]*[fD][a-zA-Z]*|--hard|\+\S+)(?![^\s`])|\bpush -f\b|\breset --hard"
    r"|\bgit commit\b.* -n\b|\bcommit (?:with )?`?-n\b|^(?:ba|z)?sh$|\| *(?:ba|z)?sh\b"
)
