import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.memory.claims import claim_of

REPLACED = [
    ("the spare key is with the neighbour", "The spare key is under the mat now."),
    ("the spare key is with Anna", "my spare key is in the kitchen drawer"),
    ("my passport is in the safe", "I put my passport in the blue folder"),
    ("my wifi password is tulip42", "my new Wi-Fi password is rose77"),
    ("the wifi password is Sunshine", "the wifi password is sunshine"),
    ("the door code is 1234", "I changed the door code to 9876"),
    ("my phone number is 555-0142", "my phone number is now 555-0199"),
    ("my email is a@example.com", "my email is b@example.org"),
    ("my address is 4 Mill Road, Leeds", "my address is 9 Park Lane, York"),
    ("Anna's birthday is on 3 May", "Anna's birthday is May 4"),
    ("Anna's birthday is March 3rd", "Actually, Anna's birthday is March 5th"),
    ("my favourite colour is green", "my favorite color is blue"),
    ("I live in Leeds", "I moved to York"),
    ("I live in Portland, Oregon", "I now live in Austin"),
    ("my home city is Paris", "I live in Berlin"),
    ("I work at Acme", "I work for Globex now"),
    ("I parked on level 2", "I parked the car on level 5"),
    ("my car is parked on level 2", "my car is parked on level 5, row F"),
    ("my dentist is Dr. Lee", "my dentist is Dr. Patel"),
    ("my manager is Helen", "my manager is Tom"),
    ("my dentist is Dr Lee", "Dr Wong is my dentist now"),
    ("my car is red", "my car is blue"),
    ("the team meeting is on Monday", "the team meeting has been moved to Friday"),
    ("the team meeting is at 3pm", "the team meeting is at 4pm"),
    ("the rent is 900", "the rent is 950"),
    ("my locker is number 12", "my locker is number 40"),
    ("I like coffee", "I don't like coffee anymore"),
    ("Anna likes jazz", "Anna doesn't like jazz"),
    ("Sam is vegetarian", "Sam is no longer vegetarian"),
    ("I prefer Celsius", "I prefer Fahrenheit"),
    ("备用钥匙在邻居那里", "备用钥匙现在在门垫下面"),
    ("我的wifi密码是abc123", "wifi 密码改成了 xyz789"),
    ("我住在北京", "我搬到上海了"),
    ("我的车位是B17", "我的车位是C03"),
    ("我最喜欢的颜色是蓝色", "我最喜欢的颜色是绿色"),
    ("我喜欢咖啡", "我不喜欢咖啡了"),
    ("会议在周一", "会议改到周五"),
    ("the gym is on Monday", "the gym is on Thursday now"),
    ("choir is at 7pm", "choir has moved to 8pm"),
    ("my dentist appointment is on Tuesday", "my dentist appointment is on Friday"),
    ("bin day is Tuesday", "bin day is Wednesday"),
    ("the shop closes at 5pm", "the shop closes at 6pm"),
    ("钢琴课在周三", "钢琴课改到周五"),
]
BOTH_STAY = [
    ("Anna's birthday is on 3 May", "Ben's birthday is on 9 June"),
    ("my wifi password is tulip42", "my email password is rose77"),
    ("my wifi password is tulip42", "my wifi password is on the fridge"),
    ("my wifi password is tulip42", "my wifi password is case sensitive"),
    ("my old address is 4 Mill Road", "my address is 9 Park Lane"),
    ("the spare key is with the neighbour", "the spare key is blue"),
    ("the spare key is with the neighbour", "another spare key is in the shed"),
    ("the spare key is with the neighbour", "the spare key is also in the shed"),
    ("the spare key is in the shed and opens the garage", "the spare key is under the mat"),
    ("the spare key is with the neighbour", "the spare key might be in the shed"),
    ("the new car is in the garage", "the car is on the street"),
    ("the report is in the drawer", "the report is in French"),
    ("the book is on the shelf", "the book is on the Roman empire"),
    ("I'm allergic to nuts", "I'm allergic to penicillin"),
    ("I like tea", "I like coffee"),
    ("I like tea", "I don't like coffee"),
    ("Anna is a doctor", "Anna is a runner"),
    ("Anna is in my class", "Anna is in Paris"),
    ("my sister is Anna Lee", "my sister is Beth Lee"),
    ("my friend lives in Rome", "my friend lives in Oslo"),
    ("my daughter's name is Ann", "my daughter's name is Eve"),
    ("I live in Leeds", "my sister lives in York"),
    ("I live in Leeds", "I live in a flat"),
    ("I live in Leeds", "I live on Mill Road"),
    ("I live in Leeds", "I used to live in York"),
    ("I live in Leeds", "I don't live in York"),
    ("I work at Acme", "I work at night"),
    ("I work at Acme", "I work as a designer"),
    ("the meeting is on Monday", "the meeting is at 3pm"),
    ("the meeting is on Monday at 3pm", "the meeting is on Friday"),
    ("the meeting is on Monday with Anna", "the meeting is on Friday with Ben"),
    ("the gym is on Monday", "the gym is on Thursday"),
    ("my medication is at 8am", "my medication is at 8pm"),
    ("钢琴课在周三", "钢琴课在周五"),
    ("yoga is on Mondays", "yoga is on Thursdays"),
    ("I work at the library on Mondays", "I work at the cafe on Fridays"),
    ("the car is in the garage", "the car is in Anna's name"),
    ("my boss is Karen", "my boss is Irish"),
    ("Anna's birthday is on 3 May", "Anna's birthday is tomorrow"),
    ("我的密码是abc123", "我的密码是去年改的"),
    ("his number is 1234", "his number is 5678"),
    ("I am learning C++", "I am learning C#"),
    ("the freezer stays at -5", "the freezer stays at 5"),
    ("Anna owes Ben", "Ben owes Anna"),
    ("妈妈的生日是八月五号", "爸爸的生日是三月二号"),
    ("我对花生过敏", "我对海鲜过敏"),
    ("我的朋友是张伟", "我的朋友是李娜"),
    ("我住在北京", "我妈妈住在上海"),
    ("我住在北京", "我住在三楼"),
    ("我住在北京", "我住过上海"),
]
REPEATS = [
    ("the spare key is with the neighbour", "The spare key is with the neighbour."),
    ("my spare key is with the neighbour", "the  spare key is with my neighbour!"),
    ("I'm allergic to nuts", "I am allergic to nuts"),
    ("my dentist is Dr Patel", "Dr Patel is my dentist"),
    ("I like green tea", "i like green tea"),
    ("我住在北京", "我现在住在北京。"),
]


@pytest.mark.parametrize(("old", "new"), REPLACED)
def test_a_plain_contradiction_supersedes(old, new):
    assert claim_of(new).contradicts(claim_of(old))


@pytest.mark.parametrize(("old", "new"), BOTH_STAY)
def test_facts_in_doubt_both_stay(old, new):
    assert not claim_of(new).contradicts(claim_of(old))
    assert claim_of(new) != claim_of(old)


@pytest.mark.parametrize(("old", "new"), REPEATS)
def test_a_repeat_is_the_same_claim(old, new):
    assert claim_of(new) == claim_of(old)


_WORDS = sorted({word for pair in REPLACED + BOTH_STAY for word in " ".join(pair).split()})


@given(st.text() | st.lists(st.sampled_from(_WORDS)).map(" ".join))
def test_no_text_contradicts_itself(text):
    assert not claim_of(text).contradicts(claim_of(text))
