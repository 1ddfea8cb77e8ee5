import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verzeta_cli.history import masking
from verzeta_cli.history.spool import SECRET_HINTS, without_secrets

# The secret is what stands between « and ». All are made up.
SECRETS = [
    "echo ghp_«a1B2c3D4e5F6g7H8i9J0» | wc",
    "x sk-«ant-api03-a1B2c3D4e5F6g7H8» AKIA«AAAABBBBCCCCDDDD»",
    "jwt eyJ«hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln»",
    'curl -H "Authorization: Bearer «abc.def»" https://example.com',
    "curl -H 'authorization: Basic «dTpw»' -H 'X-Api-Key: «k1»' -H 'Cookie: «a=1; b=2»' x",
    "http x Authorization:«abc123»",
    "send 'Bearer «a1b2c3d4e5»'",
    "DB_PASSWORD=«hunter2» make; ls",
    "DB_PASSWORD_PROD=«hunter2hunter2» TOKEN_LIMIT=100000000 SECRET_NAME=database make",
    'export API_KEY=\'«two words»\' STRIPE_KEY="«a\\"b»" PGPASSWORD=«p,q}»',
    "TOKEN=$'«abc»' MYSQL_PWD=«a\\ b» GH_PAT=«x» DB_PASS=«y» x",
    'docker run -e "APP_SECRET=«a b»" img',
    "tool --password «hunter2» --token=«abc» --client-secret '«a b»' -v",
    "aws configure set aws_secret_access_key «abc/def+1»",
    "npm config set //example.com/:_authToken=«abc»",
    "git clone https://dev:«p@ss»@example.com/r.git",
    "redis-cli -u redis://:«pw»@localhost",
    "git clone https://«0123456789abcdef0123456789abcdef01234567»@example.com/r",
    "curl 'https://example.com/?a=1&access_token=«abc»&key=«def»'",
    "curl -s -u dev:«pw» x; curl --user='dev:«p w»' x; curl -udev:«pw»; curl -su «k1:» x",
    "curl -H 'a: b' \\\n  -u dev:«pw» x",
    "mysql -u root -p«pw» db",
    "sshpass -p «pw» ssh -p 22 host",
    "docker login -u dev -p «pw»",
    """curl -d '{"user": "dev", "password": "«a b»", "apiKey":"«k»", "secret": «123»}' x""",
    'curl -d "{\\"token\\": \\"«abc»\\"}" x',
    "cat > c.yml <<EOF\npassword: «hunter2»\nport: 1\nEOF",
    "python -c 'connect(password = \"«pw»\")'",
    "cat > k <<EOF\n-----BEGIN RSA PRIVATE KEY-----\n«AAAA\nBB+/==»\n-----END RSA PRIVATE KEY-----\nEOF",
    "İİ PASSWORD=«\udcff»",
    "TOKEN=«abc»$(date)",
]
ORDINARY = [
    "grep token src",
    "grep -rn 'password:' src && grep \"token=\" x",
    "git commit -m 'fix the token refresh and bearer handling'",
    "git log --author=dev --author dev",
    'TOKEN=$(cat file) KEY="$OTHER" SECRET=`get` run',
    'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" x',
    "TOKEN= make",
    "echo 'PASS: it works'",
    "run --max-tokens 100 max_tokens=5 TOKEN_FILE=/run/t --password-stdin x --no-password db",
    "sort --key=2 -u f; sorted(x, key=len); primary_key=id",
    "def f(token: str): pass",
    "if token == other: pass",
    "echo $PWD; PWD=/x ls",
    "pip install scikit-learn task-runner-for-everything-2 hf_transfer; echo $npm_config_user_agent_string",
    "git clone ssh://git@example.com:22/r http://localhost:8000/@me",
    "mysql -p db; curl x | sort -u a:b",
    "pytest tests/test_token.py::test_secret::case",
    "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----",
]


@pytest.mark.parametrize("marked", SECRETS)
def test_secrets_are_masked(marked):
    pieces = marked.replace("»", "«").split("«")
    assert without_secrets("".join(pieces)) == "***".join(pieces[::2])


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert without_secrets(text) == text


def test_the_cheap_test_lets_through_all_that_the_masker_looks_for():
    programs = [program for program, _, _ in masking.PASSWORD_OPTIONS]
    sought = [*masking.TOKEN_PREFIXES, *masking.NAME_HINTS, *programs]
    assert [word for word in sought if not any(hint in word.lower() for hint in SECRET_HINTS)] == []


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from([*"'\"\\ =:$\n-@", "token", "curl", "-u", "mysql", "-p", "://", "--", "x"])))
def test_any_text_ends_and_the_next_line_survives(pieces):
    assert without_secrets("".join(pieces) + " \n\nmake test").endswith("\nmake test")
