"""The nutrients and food patterns that foodseg knows, by ASA24's codes and in its order."""

from typing import NamedTuple


class Nutrient(NamedTuple):
    code: str
    label: str  # as FNDDS heads its column, for those that it has
    unit: str


def _listed(text: str) -> dict[str, Nutrient]:
    entries = (entry.strip().split("|") for entry in text.replace("\n", ";").split(";"))
    return {parts[0]: Nutrient(*parts) for parts in entries if parts[0]}


NUTRIENTS = _listed("""
    KCAL|Energy|kcal; PROT|Protein|g; TFAT|Total Fat|g; CARB|Carbohydrate|g; MOIS|Water|g
    ALC|Alcohol|g; CAFF|Caffeine|mg; THEO|Theobromine|mg; SUGR|Sugars, total|g
    FIBE|Fiber, total dietary|g; CALC|Calcium|mg; IRON|Iron|mg; MAGN|Magnesium|mg
    PHOS|Phosphorus|mg; POTA|Potassium|mg; SODI|Sodium|mg; ZINC|Zinc|mg; COPP|Copper|mg
    SELE|Selenium|mcg; VC|Vitamin C|mg; VB1|Thiamin|mg; VB2|Riboflavin|mg; NIAC|Niacin|mg
    VB6|Vitamin B-6|mg; FOLA|Folate, total|mcg; FA|Folic acid|mcg; FF|Folate, food|mcg
    FDFE|Folate, DFE|mcg; VB12|Vitamin B-12|mcg; VARA|Vitamin A, RAE|mcg; RET|Retinol|mcg
    BCAR|Carotene, beta|mcg; ACAR|Carotene, alpha|mcg; CRYP|Cryptoxanthin, beta|mcg
    LYCO|Lycopene|mcg; LZ|Lutein + zeaxanthin|mcg; ATOC|Vitamin E (alpha-tocopherol)|mg
    VK|Vitamin K (phylloquinone)|mcg; CHOLE|Cholesterol|mg; SFAT|Fatty acids, total saturated|g
    S040|4:0|g; S060|6:0|g; S080|8:0|g; S100|10:0|g; S120|12:0|g; S140|14:0|g; S160|16:0|g
    S180|18:0|g; MFAT|Fatty acids, total monounsaturated|g; M161|16:1|g; M181|18:1|g; M201|20:1|g
    M221|22:1|g; PFAT|Fatty acids, total polyunsaturated|g; P182|18:2|g; P183|18:3|g; P184|18:4|g
    P204|20:4|g; P205|20:5 n-3|g; P225|22:5 n-3|g; P226|22:6 n-3|g; VITD|Vitamin D (D2 + D3)|mcg
    CHOLN|Choline, total|mg; VITE_ADD|Vitamin E, added|mg; B12_ADD|Vitamin B-12, added|mcg
""")
PATTERNS = _listed("""
    F_TOTAL|Fruit|cup eq; F_CITMLB|Citrus, melons and berries|cup eq; F_OTHER|Other fruit|cup eq
    F_JUICE|Fruit juice|cup eq; V_TOTAL|Vegetables|cup eq; V_DRKGR|Dark green vegetables|cup eq
    V_REDOR_TOTAL|Red and orange vegetables|cup eq; V_REDOR_TOMATO|Tomatoes|cup eq
    V_REDOR_OTHER|Other red and orange vegetables|cup eq; V_STARCHY_TOTAL|Starchy vegetables|cup eq
    V_STARCHY_POTATO|White potatoes|cup eq; V_STARCHY_OTHER|Other starchy vegetables|cup eq
    V_OTHER|Other vegetables|cup eq; V_LEGUMES|Legumes as vegetables|cup eq; G_TOTAL|Grains|oz eq
    G_WHOLE|Whole grains|oz eq; G_REFINED|Refined grains|oz eq; PF_TOTAL|Protein foods|oz eq
    PF_MPS_TOTAL|Meat, poultry and seafood|oz eq; PF_MEAT|Meat|oz eq; PF_CUREDMEAT|Cured meat|oz eq
    PF_ORGAN|Organ meat|oz eq; PF_POULT|Poultry|oz eq; PF_SEAFD_HI|Seafood high in n-3|oz eq
    PF_SEAFD_LOW|Seafood low in n-3|oz eq; PF_EGGS|Eggs|oz eq; PF_SOY|Soy products|oz eq
    PF_NUTSDS|Nuts and seeds|oz eq; PF_LEGUMES|Legumes as protein|oz eq; D_TOTAL|Dairy|cup eq
    D_MILK|Milk|cup eq; D_YOGURT|Yogurt|cup eq; D_CHEESE|Cheese|cup eq; OILS|Oils|g
    SOLID_FATS|Solid fats|g; ADD_SUGARS|Added sugars|tsp eq; A_DRINKS|Alcoholic drinks|drinks
""")
EVERY = NUTRIENTS | PATTERNS
MACROS = "KCAL", "PROT", "TFAT", "CARB"
FOOD_GROUPS = "F_TOTAL", "V_TOTAL", "G_TOTAL", "G_WHOLE", "PF_TOTAL", "D_TOTAL", "ADD_SUGARS"


def heading(code: str) -> str:
    return f"{EVERY[code].label} ({EVERY[code].unit})"
