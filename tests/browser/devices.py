"""The screens that pages are tried on."""

ANDROID = (
    "Mozilla/5.0 (Linux; Android 10) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/88.0.4324.93 Mobile Safari/537.36"
)
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True, "user_agent": ANDROID}
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
# What came after Chrome 88 or iOS 15.0, the oldest browsers that the phone pages are for. No phone in a test has it.
NEWER_CALLS = """
    Object.hasOwn Object.groupBy Map.groupBy Promise.withResolvers Array.fromAsync String.prototype.at
    Array.prototype.at Array.prototype.findLast Array.prototype.findLastIndex Array.prototype.toSorted
    Array.prototype.toReversed Array.prototype.toSpliced Array.prototype.with AbortSignal.timeout AbortSignal.any
    URL.canParse URL.parse URLSearchParams.prototype.size Crypto.prototype.randomUUID Navigator.prototype.locks
    HTMLFormElement.prototype.requestSubmit window.reportError window.structuredClone window.BroadcastChannel
""".split()  # noqa: SIM905


def in_wechat(person):
    return {**PHONE, "user_agent": f"{ANDROID} MicroMessenger/8.0.50 Person/{person}"}
