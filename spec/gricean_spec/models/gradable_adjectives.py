"""Gradable adjectives: "expensive" means at or above a threshold, which the listener infers along with the price.

Lassiter and Goodman (2013), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 5. The
prior for books is invented; Lassiter and Goodman measured those for watches and sweaters.
"""

from typing import Literal

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model(item: Literal["book", "watch", "sweater"] = "book") -> Model:
    price, threshold = Axis("price", PRICES[item]), Axis("threshold", PRICES[item])
    utterance = Axis("utterance", ["expensive", "silence"])
    alpha = Parameter("alpha", default=2, within="(0, inf)")
    cost = Parameter("cost", default=1, within="[0, inf)")

    weight = table(WEIGHTS[item], price)
    true = (utterance == "expensive") * (price >= threshold) + (utterance == "silence")

    prior = normalize(weight, over=price)
    L0 = normalize(prior * true, over=price)
    S1 = softmax(alpha * (log(L0) - cost * (utterance == "expensive")), over=utterance)
    L1 = normalize(prior * S1, over=(price, threshold))
    L1_price, L1_threshold = L1.sum(threshold), L1.sum(price)
    return Model(
        tables={"prior": prior, "L0": L0, "S1": S1, "L1": L1, "L1_price": L1_price, "L1_threshold": L1_threshold},
        findings=FINDINGS,
    )


# Findings

USUAL = "mean(prior)"
PRICE, THRESHOLD = (f"mean(L1({axis} | utterance=expensive))" for axis in ("price", "threshold"))

FINDINGS = [
    Finding(
        "expensive_is_informative",
        f"{PRICE} > {USUAL}",
        free=["alpha"],
        each={"item": ["book", "watch", "sweater"]},
        says='"Expensive" raises the expected price, although its threshold is unknown.',
    ),
    Finding(
        "threshold_lies_between",
        f"{USUAL} < {THRESHOLD} < {PRICE}",
        each={"item": ["watch", "sweater"]},
        says="With the measured priors, the expected threshold lies between the usual price and the inferred one.",
    ),
    Finding(
        "sweater_threshold_exceeds_usual_price_at_no_cost",
        f"{USUAL} < {THRESHOLD}",
        settings={"item": "sweater", "cost": 0},
        holds=False,
        says="If the word costs nothing, the expected threshold for a sweater is below the usual price.",
    ),
    Finding(
        "book_threshold_exceeds_usual_price",
        f"{USUAL} < {THRESHOLD}",
        settings={"item": "book"},
        holds=False,
        says="With the invented prior for books, the expected threshold is below the usual price.",
    ),
    Finding(
        "standard_follows_the_kind",
        " > ".join(f"mean(L1[item={item}](threshold | utterance=expensive))" for item in ("watch", "sweater")),
        free=["alpha"],
        says="It takes a higher price to be an expensive watch than an expensive sweater.",
    ),
]


# Data

PRICES: dict[str, list[float]] = {
    "book": [2 + 4 * k for k in range(8)],
    "watch": [25 + 50 * k for k in range(60)],
    "sweater": [1.5 + 3 * k for k in range(80)],
}
WEIGHTS = {
    "book": [1, 2, 3, 4, 4, 3, 2, 1],
    "watch": [
        0.040844560268751, 0.0587099798246933, 0.0656194599591356, 0.0667642412698035, 0.0615953803048016,
        0.0510809063784378, 0.0467203673419258, 0.0446735950187136, 0.040047421916613, 0.0350583957334483,
        0.0297508215717606, 0.0256829651118227, 0.024135920250668, 0.0228891907259206, 0.021706684520276,
        0.0186449440066946, 0.0187249266247728, 0.0179250744798993, 0.0173698811746238, 0.0165581725818319,
        0.0160745066032247, 0.0127927305129066, 0.0113730680265067, 0.0109485307623827, 0.00923468422650943,
        0.00899007751887508, 0.00880520147998275, 0.00838023585866885, 0.00841052411004918, 0.00828830635037619,
        0.00834008093757411, 0.00750681534099784, 0.00724072133740109, 0.00717291664158004, 0.00682823777708754,
        0.00646995193940331, 0.00697139732982518, 0.00711846547272734, 0.00698781312802354, 0.00732316558583701,
        0.00594973158122097, 0.00557461443747403, 0.00541637601910211, 0.00518850469148531, 0.00572025848989677,
        0.0051443557601358, 0.00510282169734075, 0.00493720252580643, 0.00560198932991028, 0.00519158715054485,
        0.00473398797752786, 0.00540907722833213, 0.00494653421540979, 0.00495500420164643, 0.00494083025189895,
        0.00481566268206312, 0.00442965937328148, 0.00441189688100535, 0.00415116538135834, 0.00361842012002631,
    ],
    "sweater": [
        0.00482838499944466, 0.00832934578733181, 0.0112952500492109, 0.0173774790108894, 0.0232006658974883,
        0.0258422772579257, 0.0278986695293033, 0.0295289411585088, 0.0306833716679902, 0.0318318597751272,
        0.0337834568516467, 0.0339921053872795, 0.0344439315108449, 0.033934432265521, 0.032462878943956,
        0.031189466255733, 0.0308771801297135, 0.028870440122745, 0.0268081450723193, 0.0255858806436071,
        0.0251329374896422, 0.0228478370318916, 0.0204321414255458, 0.0198885290723185, 0.018227461808914,
        0.0175834655975716, 0.0162564776853142, 0.0157731201439098, 0.0152929182194243, 0.0150019091787104,
        0.0149289099733278, 0.0141896849640091, 0.0139276040018639, 0.0134566451556076, 0.0121362548659773,
        0.0108558348756676, 0.010613387912742, 0.010091436302254, 0.0098485635160309, 0.00934441306894098,
        0.0085581357559821, 0.00679765980394746, 0.00693786098620408, 0.00696322949112243, 0.0070065216834756,
        0.00642780104088309, 0.0064321559380608, 0.00656481702666307, 0.0062031359060876, 0.00687959185242292,
        0.00510183619524203, 0.00519749642756681, 0.00498195289503402, 0.00463848039694862, 0.00446827225938831,
        0.00434243838506282, 0.00454705086043589, 0.0045914966088052, 0.00451510979961212, 0.00443992782954235,
        0.00329590488378491, 0.00349426470729333, 0.00329078051712042, 0.00323849270094039, 0.00302968185434419,
        0.00294213735024183, 0.00335510797297302, 0.00328341117067163, 0.00329874147186505, 0.00306305447627786,
        0.00262071902879654, 0.00274925007756808, 0.00246374710845232, 0.00262910011008071, 0.00248819809733968,
        0.00211124548886266, 0.00204178897873852, 0.00208550762922333, 0.00204890779502054, 0.00228129283166782,
    ],
}  # fmt: skip
