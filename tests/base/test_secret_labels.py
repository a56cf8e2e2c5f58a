"""What counts as a label and as its value. In each frame, `~` splits a label so that this file holds none."""

import base64
import random
import string
import textwrap

import pytest

import secret_cases
from amvault.base.secrets import find_secrets

FAKE = secret_cases.Fake(11)
VALUES = {"P": FAKE.memorable().rstrip("!@"), "W": FAKE.mixed(14), "K": FAKE.mixed(32), "U": FAKE.uuid()}


def found(frame, **values):
    text = frame.replace("~", "").format(**VALUES, **values)
    return [text[start:end] for start, end, _ in find_secrets(text)]


@pytest.mark.parametrize("folder", ["Pass~word Managers", "Pass~word attacks", "Pass~words 2031", "API keys"])
@pytest.mark.parametrize(
    "name",
    [
        "2031-03-04 Review",
        "02.03.01 Choosing one",
        "01 - KeePass2 setup",
        "Win10 notes",
        "Q3/Plan B",
        "v2_draft x",
    ],
)
@pytest.mark.parametrize(
    "frame", ["@.md", "02-Sources/@.md", "See [[@]].", "[[@|this]]", "[a](<@.md>)", "Moved to @.md today."]
)
def test_a_folder_is_no_label_for_the_notes_in_it(folder, name, frame):
    assert found(frame.replace("@", f"{folder}/{name}")) == []


@pytest.mark.parametrize(
    "frame",
    [
        "01-Projects/pass~word-manager/_feedback/2031-03-04-lock-after-five-minutes.md",
        "feedback(pass~word-manager): 2031-03-04-lock-after-5-minutes",
        "02-Sources/Pass~word Managers/2031",
        "Pass~word Managers/2031-03",
        "[a](Pass~word%20Managers/2031-03-04%20Review.md)",
        "02-Sources\\Pass~word Managers\\2031-03-04 Review.md",
        "scp /etc/pass~wd deploy@192.0.2.17:/srv/deploy/",
        "scp pass~wd deploy@files2:/srv",
        "scp pass~words deploy@192.0.2.17:",
        "rsync -a /etc/pass~wd nas01:/backup",
        "cp /etc/pass~wd copy2031",
        "cp /etc/pass~wd /tmp/p4ss.bak",
        "cp pass~wd pass~wd.bak2",
        "unshadow ./pass~wd shadow2031",
        "diff /etc/pass~wd old/users2",
        "copy C:\\Temp\\pass~words \\\\192.0.2.9\\share",
        "htpass~wd -c /etc/nginx/.htpass~wd editor01",
        "xfreerdp /u:demo /p:YourPass~word /v:192.0.2.40",
        "xfreerdp /u:demo /p:pass~word /size:1280x760",
        "xfreerdp /u:demo /p:pass~word +auto-reconnect2",
        "xfreerdp /pass~word /v:desk01",
        "xfreerdp /u:demo /p:<pass~word> /v:192.0.2.40",
        "tool --pass~word= --host=db01",
        "tool -p $PASS~WORD db01.corp",
        "scp pass~wd kim@files01.corp.test:copies",
        "cp pass~wd ../box2/",
        "sudo pass~wd editor01",
        "mysql -u root -pPass~word -h192.0.2.4",
        "smbclient -U sam%pass~word //192.0.2.9/files",
        "tool -u sam -p pass~word server01",
        "tool -u sam -p Pass~word1 dc01.corp.test",
        "tool --pass~word=MyPass~word fileserver2",
        "tool --ask-pass~word --port=5432",
        "tool --no-pa~ss 'DESK-01$'@192.0.2.40",
        "tool --no-pass~word backup2031",
        "hydra -l sam -P pass~words 192.0.2.40:2222",
        "net use \\\\files\\c$ pass~word /user:corp\\sam01",
        "<iframe src=file:///etc/pass~wd height=1000px>",
        'echo "sam:$(openssl pass~wd <pass~word>):0:0:/root:/bin/bash"',
        "$ su kim\nPass~word: \nkim@web01:/var/www$\n",
        "# Dump pass~word hashes\ndump32.exe\n",
        "name,pass~word\nsam,$S${K}\n",
    ],
)
def test_a_path_a_host_or_an_option_is_no_password(frame):
    assert found(frame) == []


@pytest.mark.parametrize(
    "frame",
    [
        "Pass~word Complexity Flags: 000010",
        "[+] Pass~word Complexity Flags: 000001",
        "Domain pass~word options: 010110",
        "Pass~word quality bits = 0b001011",
        "pass~word_properties: 0x00000010",
        "pwd~Properties: 0x0000001F",
        '"pass~wordControl": "0x00010200"',
        "| Pass~word flags | 0x00000011 |",
        "The pass~word properties are 0x00000001.",
        "pass~word: 0x00000000",
        "Pass~wordMask=0xFFFF0000",
        "**Pass~word quality:** `000010`",
        "extendedKey~Usage = msSGC|nsSGC|OCSPSigning",
        "pwd~LastSet: 133512345678901234",
        "badPass~wordTime: 133512345678901234",
        "maxPwd~Age: 36288000",
        "Maximum pass~word age: 3628800",
        "PASS~WORD_TIMEOUT=900000",
        "pass~word_iterations = 600000",
        "Pass~word expires: 20310304",
        "pass~word_encryption = scram-sha-256",
        "The pass~word was updated.&#x20;",
        "Pass~word algorithm: bcrypt2b",
        "| Site | Pa~ssword policy |\n|-|-|\n| shop | NIST800-63B |\n",
        "extendedKey~Usage = msSGC,nsSGC,clientAuth",
        "extendedKey~Usage = 1.3.6.1.5.5.7.3.2,msCodeInd,msEFS",
        "key~Usage = critical,cRLSign,k~eyCertSign",
        "Key~Exchange=ecdh-sha2-nistp256,curve25519-sha256",
        "key~s: msSGC,nsSGC,msEFS,ipsecIKE",
        "Version=4.0.0.0, PublicK~eyTo~ken=3fa9c41d7be20586",
    ],
)
def test_a_setting_about_passwords_or_keys_is_no_secret(frame):
    assert found(frame) == []


@pytest.mark.parametrize(
    "name",
    [
        "DimOnSecureDesktopUI",
        "PromptOnEveryStartup",
        "WakeOnSecureNetwork",
        "fDenyTSConnections",
        "NtlmMinClientSec",
        "DisableIPSourceRouting",
        "EnableUIADesktopToggle",
        "RestrictSendingNTLMTraffic",
        "NoAutoRebootWithLoggedOnUsers",
        "SchUseStrongCrypto",
        "msDS-AllowedToActOnBehalfOf",
        "AllowSMB1OnPrivateLAN",
        "NSCameraUsageDescription",
        "HKLM\\SYSTEM\\CurrentControlSet\\Lsa\\RunAsPPL",
        "HKCU:\\Software\\Wow6432Node\\WinRAR",
    ],
)
@pytest.mark.parametrize(
    "frame", ["| Setting | Registry k~ey |\n|-|-|\n| One | `{name}` |\n", "K~ey: {name}"]
)
def test_the_name_of_a_setting_is_no_key(frame, name):
    assert found(frame, name=name) == []


@pytest.mark.parametrize(
    "frame",
    [
        "Description: Stored sign-in\nMasterK~ey: {U}\nSize: 412",
        "  guidMasterK~ey      : {U}",
        "    MasterK~ey    :   {U}",
        "- **MasterK~ey:** `{U}`",
        "| MasterK~ey | {U} |",
        "Master k~ey GUID: {U}",
        "K~eyGuid = {U}",
        "DPAPI protects the file. Its master k~ey is {U}.",
        "dpapi::backupkeys\nPreferred backup k~ey: {U}",
    ],
)
def test_the_guid_that_names_a_key_is_no_key(frame):
    assert found(frame) == []


@pytest.mark.parametrize(
    "stamp",
    [
        "2031-03-04T10:15:27Z",
        "2031-03-04T10:15:27.486Z",
        "2031-03-04T10:15:27.486913+02:00",
        "2031-03-04t10:15:27z",
        "20310304T101527Z",
        "20310304T101527.486Z",
        "2031-03-04T10-15-27-486Z",
        "2031-03-04_10h15m27s",
        "2031-03-04T10:15Z",
        "2031-03-04T10:15:27Z/2031-04-05T11:16:28Z",
        "04/Mar/2031:10:15:27",
        "04-Mar-2031_10:15:27PM",
        "2031-W10-2T10:15:27Z",
        "run-2031-03-04T10:15:27Z",
        "logs/2031/03/04T10:15:27Z.gz",
        "v2#2031-03-04T10:15:27Z",
        "2031-03-04T9:15:27Z",
        "2031-03-04T10%3A15%3A27Z",
        "04.03.2031T10:15:27Z",
        "2031Mar04T10h15m27s",
        "1930385727486",
    ],
)
@pytest.mark.parametrize(
    "frame", ["k~ey: {stamp}", '{{"k~ey": "{stamp}"}}', "Last use of the to~ken: {stamp}"]
)
def test_a_timestamp_is_no_key(frame, stamp):
    assert found(frame, stamp=stamp) == []


@pytest.mark.parametrize(
    "cell",
    [
        "8-character minimum",
        "min-12-chars",
        "min.12 characters",
        "12+chars, mixed case",
        ">=12chars",
        "8–64 characters",
        "bcrypt-hashed, never shown",
        "bcrypt/argon2",
        "Argon2id hash",
        "scrypt+HMAC256 digest",
        "NTLMv2 hash of the user's input",
        "PKCS12 bundle",
        "PKCS#12 export phrase",
        "SHA512crypt",
        "RFC2898-derived",
        "FIPS-140 compliant",
        "KeePass2 entry for the shop",
        "Auth0-managed",
        "**Argon2id**",
        "1Password:Shop",
        "2FA+PIN",
        "ChaCha20-Poly1305",
        "YubiKey5 PIN",
        "Win2019 default",
        "base64url(salt+hash)",
        "varchar(255), not null",
        "auto-generated-on-first-boot",
        "same-as-the-router",
        "SecureString from the prompt",
        "`PSCredential` object",
        "**Required.** 8 or more",
        "user's 2nd factor",
        "Office365 sign-in",
    ],
)
@pytest.mark.parametrize(
    "frame",
    ["| Field | Meaning |\n|-|-|\n| pass~word | {cell} |\n", "Site | Pass~word\n-|-\nshop | {cell}\n"],
)
def test_a_description_in_a_cell_is_no_password(frame, cell):
    assert found(frame, cell=cell) == []


@pytest.mark.parametrize("width", [32, 60, 64, 76])
@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n    ", "\n> ", "\\n", '",\n  "', " "])
@pytest.mark.parametrize("word", ["EAA7", "/AK~IA3QZ7MXV5KT2WRJ6B+", "AIza", "/K~ey", "/pw~d", "+To~ken"])
def test_a_row_of_wrapped_base64_holds_no_secret(width, gap, word):
    data, word = (
        base64.b64encode(random.Random(width).randbytes(width * 3 - 6)).decode(),
        word.replace("~", ""),
    )
    for row in range(4):
        for column in (0, 5, width - 8 - len(word), width - len(word)):
            at = row * width + column
            rows = textwrap.wrap((data[:at] + word + data[at + len(word) :])[: len(data)], width)
            if row < 3 or column:  # A short last row that begins like a key may be one.
                assert find_secrets(gap.join(rows)) == [], (row, column)


def test_keys_in_a_list_or_below_base64_are_not_its_rows():
    keys = [f"EAA7{FAKE.mixed(60)}" for _ in range(3)]
    assert found("\n".join(keys)) == keys
    rows, key = [FAKE.mixed(64) for _ in range(3)], "AKIA" + FAKE.chars(16, secret_cases.BASE32)
    assert found("\n".join([*rows, key])) == [key]
    assert found("\n".join([*rows, "to~ken={K}"])) == [VALUES["K"]]
    assert found("\n".join(["Secret k~ey:", *rows]))[0] == rows[0]


@pytest.mark.parametrize(
    "frame",
    [
        "Pass~word Managers/Router pass~word {P} old.md",
        "The pass~word for db/prod is {P} as in notes.md",
        "Pass~word for web/mail: {P} [[Mail]]",
        "wifi pass~word {P}",
        "user sam pass~wd {P}",
        "tool --pass~word {P} /v:192.0.2.40",
        "tool /user:sam /pass~word:{P} /v:192.0.2.40",
        "tool /pass~word {P}",
        "tool -v --pass~word {P}",
        "login/pass~word {P}",
        "consul kv put app/db/pass~word {P}",
        "etcdctl put /app/db/pass~word {W}",
        "/prod/db/pass~word = {P}",
        "PASS~WORD_PROD={P}",
        "PASS~WORD_AGENT={P}",
        "PASS~WORD_TIMESHEET={P}",
        "Pass~word Gmail: {P}",
        "Pass~word last time was {P}",
        "Pass~word set to {P}",
        "Pass~phrase for age: {P}",
        "Pass~word disk encryption: {P}",
        "Pass~word expired, so it is {P}",
        "Pass~word for web/mail - {P} see notes.md",
        "The pass~word expired, the new one is {P}",
        "Pass~word (expires in May): {P}",
        "API_K~EY_USAGE={K}",
        "TO~KEN_FLAGS={K}",
        "| Pass~word | {P} (changed in May) |",
        "| Pass~word | {P} until March |",
        "| Pass~word | {P} temporary |",
        "| Pass~word | {W} rotated yearly |",
        "| Pass~word | `{P}` expires soon |",
        "| Site | Pass~word |\n|-|-|\n| shop | {P} - old |\n",
        "| Registry k~ey |\n|-|\n| {K} |\n",
        "API k~ey: {U}",
        "On Windows, the API k~ey is {U}",
        "MEILI_MASTER_K~EY={U}",
        "Meilisearch master k~ey: {U}",
        "masterK~ey: '{U}'",
        "DPAPI\nMasterK~ey: {K}",
    ],
)
def test_the_real_secret_beside_each_look_alike_is_found(frame):
    assert found(frame) == [value for name, value in VALUES.items() if f"{{{name}}}" in frame]


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        ("pass~word: {value}", "101101"),
        ("Pass~word Gmail: {value}", "483920"),
        ("pass~word: {value}", "0xC0FFEE42"),
        ("pass~word: {value}", "Sam@2031"),
        ("pass~word: {value}", "sam@home:7"),
        ("pass~word: {value}", "-Tiger42x"),
        ("pass~word {value}", "Tiger/Lily42"),
        ("pass~word {value}", "Tiger=Lily42"),
        ("pass~word {value}", "Summer/2031"),
        ("| Pass~word | {value} |", "Max-12"),
        ("| Pass~word | {value} works again |", "Tiger7"),
        ("| Pass~word | {value} |", "Tiger7"),
        ("| Pass~word | {value} |", "maple-otter-42"),
        ("| Pass~word | {value} expired |", "Summer2031"),
        ("| Pass~word | {value} admin only |", "Falcon42"),
        ("| Pass~word | {value} |", "Max2031"),
        ("| Pass~word | {value} |", "Sha256!go"),
        ("| Pass~word | {value} for now |", "Tiger7"),
        ("API_K~EYS={value}", f"{VALUES['K']},{VALUES['K'][::-1]}"),
        ("k~ey: {value}", f"2031-03-04T10:15:27Z-{VALUES['K']}"),
    ],
)
def test_a_secret_that_resembles_a_look_alike_is_found(frame, value):
    assert found(frame, value=value) == [value]


@pytest.mark.parametrize("alphabet", [string.ascii_letters, string.ascii_letters + string.digits])
def test_random_keys_are_seldom_taken_for_names(alphabet):
    keys = [FAKE.chars(32, alphabet) for _ in range(1000)]
    assert sum(found("to~ken: {key}", key=key) == [key] for key in keys) >= 950
